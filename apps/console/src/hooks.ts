import { createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { isKeyRefused, type Me, messageOf, request } from "./api.js";
import { addFailure } from "./failures.js";
import { usePoll } from "./poll.js";

export const MeContext = createContext<Me | undefined>(undefined);
export const useMe = () => useContext(MeContext) as Me;

export interface Loaded<Value> {
  value?: Value;
  /** Why there is no value. */
  error?: unknown;
  /** The value is the last that could be read. The shell says so. */
  isStale: boolean;
  refresh(): void;
}

/** Reads a route, and with `everyMs` keeps reading it. */
export function useRoute<Value>(
  route: string,
  everyMs?: number,
  timeoutMs?: number,
): Loaded<Value> {
  const [read, setRead] = useState<{ route: string; value: Value }>();
  const [round, setRound] = useState(0);
  const { error, stale } = usePoll(
    route,
    async (signal) => {
      setRead({ route, value: await request<Value>(route, { signal, timeoutMs }) });
      return everyMs;
    },
    { untilRefused: !everyMs, round },
  );
  return {
    value: read?.route === route && !error ? read.value : undefined,
    error,
    isStale: stale !== undefined,
    refresh: () => setRound((count) => count + 1),
  };
}

/**
 * Work that a person starts: one at a time, with its failure kept. Its signal aborts when they leave.
 * Work that changes something says `what` it is, so that a failure is shown though its page has gone.
 */
export function useAction(what?: string) {
  const [state, setState] = useState<{ isBusy: boolean; problem?: string }>({ isBusy: false });
  const running = useRef<AbortController | undefined>(undefined);
  const hasLeft = useRef(false);
  const cancel = () => running.current?.abort(new Error("Cancelled."));
  useEffect(
    () => () => {
      hasLeft.current = true;
      running.current?.abort(new Error("Its page was left before the gateway answered."));
    },
    [],
  );
  async function run(work: (signal: AbortSignal) => Promise<unknown>): Promise<void> {
    if (running.current) return;
    running.current = new AbortController();
    setState({ isBusy: true });
    let problem: string | undefined;
    try {
      await work(running.current.signal);
    } catch (error) {
      problem = messageOf(error);
      // Once a key is refused, the page is about to give way to signing in.
      if (what && (hasLeft.current || isKeyRefused(error)))
        addFailure(`${what} was not confirmed. ${problem}`);
    }
    running.current = undefined;
    setState({ isBusy: false, problem });
  }
  return { ...state, run, cancel };
}
