import { type ProtoError, retry } from "@proto/core";

/** Five minutes for a store that is down are enough for a restart or a failover. */
const policy = { firstMs: 20, maxMs: 1000, timeoutMs: 5 * 60_000 };

/** Repeats a call to the store while that is unavailable. `signal` ends the repeats, not the call. */
export async function persist<T>(
  call: () => Promise<T>,
  signal: AbortSignal | undefined,
): Promise<T> {
  let outage: ProtoError | undefined;
  const isRetryable = (error: ProtoError) => {
    outage = error.code === "unavailable" ? error : undefined;
    return outage !== undefined;
  };
  try {
    return await retry(call, { ...policy, signal, isRetryable });
  } catch (error) {
    // Whoever gives up is told of the store's failure, and not of its own reason.
    throw outage ?? error;
  }
}
