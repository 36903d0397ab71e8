import { setMaxListeners } from "node:events";
import { type Backends, onAbort, ProtoError } from "@proto/core";

/**
 * Starts a watch, and again whenever the backends may have changed, until `signal` aborts. Rejects
 * if the first start does. Each watch lasts until the next has begun, so that the server of a backend
 * that stays is not unsubscribed from in between.
 */
export async function keepWatching(
  backends: Backends,
  start: (signal: AbortSignal) => Promise<void>,
  restarted: (isWatching: boolean) => void,
  signal: AbortSignal,
): Promise<void> {
  signal.throwIfAborted();
  const watches = new Set<AbortController>();
  const end = (some: AbortController[], reason: unknown) => {
    for (const watch of some) if (watches.delete(watch)) watch.abort(reason);
  };
  const begin = async () => {
    const earlier = [...watches];
    const own = new AbortController();
    // Each backend listens for the end.
    setMaxListeners(0, own.signal);
    watches.add(own);
    try {
      await start(own.signal);
    } finally {
      end(earlier, new ProtoError("cancelled", "The backends have changed."));
    }
  };
  const unwatch = backends.watch?.(async () => {
    const isWatching = await begin().then(
      () => true,
      () => false,
    );
    if (!signal.aborted) restarted(isWatching);
  });
  const stop = (reason: unknown) => {
    unwatch?.();
    end([...watches], reason);
  };
  const release = onAbort(signal, () => stop(signal.reason));
  await begin().catch((error) => {
    release();
    stop(error);
    throw error;
  });
}
