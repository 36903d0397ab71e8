import { sleep } from "@proto/core";
import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { Refusal } from "./api.js";

/** What is shown was read at `readAt`, and the reads since have failed or are overdue. */
export interface Staleness {
  readAt: number;
  error?: unknown;
}

/** Takes the report of each stale read, and gives a way to withdraw it. */
export const StaleContext = createContext<(stale: Staleness) => () => void>(() => () => {});

const overdueMs = 2500;
const retryMs = 1000;

/** These are about what was asked for. After any other failure, what was last read may still be so. */
const verdicts = ["not_found", "forbidden", "unauthenticated", "invalid_request"];

interface Polled {
  /** Why there is nothing to show. */
  error?: unknown;
  stale?: Staleness;
}

/**
 * Calls `read` again after as many milliseconds as it gives, and after a failure, until it gives none
 * or `name` changes. With `untilRefused`, a refusal is the end too.
 */
export function usePoll(
  name: string,
  read: (signal: AbortSignal) => Promise<number | undefined>,
  { untilRefused = false, round = 0 } = {},
): Polled {
  const [state, setState] = useState<Polled & { name: string }>({ name });
  const [last] = useState<{ name?: string; readAt?: number }>({});
  useEffect(() => {
    const left = new AbortController();
    const { signal } = left;
    if (last.name !== name) Object.assign(last, { name, readAt: undefined });
    const note = (next: Polled) => {
      if (!signal.aborted) setState((old) => (isSame(old, name, next) ? old : { name, ...next }));
    };

    async function attempt(): Promise<number | undefined> {
      const { readAt } = last;
      const overdue = setTimeout(() => readAt && note({ stale: { readAt } }), overdueMs);
      try {
        const waitMs = await read(signal);
        signal.throwIfAborted();
        last.readAt = Date.now();
        note({});
        return waitMs;
      } catch (error) {
        if (signal.aborted) return undefined;
        const isRefusal = error instanceof Refusal;
        if (isRefusal && verdicts.includes(error.code)) last.readAt = undefined;
        note(last.readAt ? { stale: { readAt: last.readAt, error } } : { error });
        return untilRefused && isRefusal && !last.readAt ? undefined : retryMs;
      } finally {
        clearTimeout(overdue);
      }
    }

    void (async () => {
      for (let waitMs = await attempt(); waitMs !== undefined; waitMs = await attempt())
        await sleep(waitMs, signal);
    })().catch(() => {});
    return () => left.abort();
  }, [name, round]);

  const polled: Polled = state.name === name ? state : {};
  const report = useContext(StaleContext);
  useEffect(() => polled.stale && report(polled.stale), [polled.stale]);
  return polled;
}

/** A read that went as well as the one before renders nothing. */
const isSame = (old: Polled & { name: string }, name: string, next: Polled) =>
  old.name === name && old.error === next.error && old.stale === next.stale;
