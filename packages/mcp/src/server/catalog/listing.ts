import { abortable, type Context, ProtoError, withTimeLimit } from "@proto/core";

/** How long one backend may hold up a handshake, or a list of everything. */
export const attemptMs = 10_000;

/** How long what a backend listed for a caller is relied on, and how long it is kept. */
export const listedMs = { fresh: 30_000, kept: 10 * 60 * 1000 };

/** Lists depend on who asks, so each caller has its own. */
export function listKey(backend: string, { caller }: Context): string {
  return `${backend.length} ${backend}${caller.id}`;
}

/**
 * Gives nothing, and warns of the `consequence`, if a backend's work fails or is slow. The work has
 * a deadline, from which a backend knows not to wait for a server that has been silent before.
 */
export async function attempt<T>(
  backend: string,
  consequence: string,
  context: Context,
  work: (context: Context) => Promise<T> | T,
): Promise<T | undefined> {
  const run = (deadline: AbortSignal) => {
    const signal = AbortSignal.any([deadline, context.signal]);
    return abortable(Promise.resolve(work({ ...context, signal, deadline })), signal);
  };
  try {
    return await withTimeLimit({ what: "Its answer", timeoutMs: attemptMs }, run);
  } catch (error) {
    context.signal.throwIfAborted();
    const message = `"${backend}" ${consequence}. ${ProtoError.from(error).message}`;
    context.warn({ feature: "backend", message });
    return undefined;
  }
}
