import { abortable, type Context, ProtoError } from "@proto/core";

/** How long one backend may hold up a handshake, or a list of everything. */
export const attemptMs = 10_000;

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
  const controller = new AbortController();
  const timer = setTimeout(() => {
    controller.abort(new ProtoError("timeout", `It gave no answer in ${attemptMs / 1000} s.`));
  }, attemptMs).unref();
  const signal = AbortSignal.any([controller.signal, context.signal]);
  try {
    return await abortable(
      Promise.resolve(work({ ...context, signal, deadline: controller.signal })),
      signal,
    );
  } catch (error) {
    context.signal.throwIfAborted();
    const message = `"${backend}" ${consequence}. ${ProtoError.from(error).message}`;
    context.warn({ feature: "backend", message });
    return undefined;
  } finally {
    clearTimeout(timer);
  }
}
