import { createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { type Me, messageOf, request } from "./api.js";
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

/** Work that a person starts: one at a time, with its failure kept, and stopped when they leave. */
export function useAction() {
  const [state, setState] = useState<{ isBusy: boolean; problem?: string }>({ isBusy: false });
  const running = useRef<AbortController | undefined>(undefined);
  const cancel = () => running.current?.abort();
  useEffect(() => cancel, []);
  async function run(work: (signal: AbortSignal) => Promise<unknown>): Promise<void> {
    if (running.current) return;
    running.current = new AbortController();
    const { signal } = running.current;
    setState({ isBusy: true });
    const problem = await work(signal).then(
      () => undefined,
      (error) => (signal.aborted ? "Cancelled." : messageOf(error)),
    );
    running.current = undefined;
    setState({ isBusy: false, problem });
  }
  return { ...state, run, cancel };
}
