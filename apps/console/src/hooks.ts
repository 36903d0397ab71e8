import { Backoff, sleep, type TaskEvent } from "@proto/core";
import { createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { type Me, messageOf, path, Refusal, request, stream } from "./api.js";

export const MeContext = createContext<Me | undefined>(undefined);
export const useMe = () => useContext(MeContext) as Me;

export interface Loaded<Value> {
  value?: Value;
  error?: unknown;
  refresh(): void;
}

/** Reads a route, and with `everyMs` keeps reading it. The last value outlasts a failure. */
export function useRoute<Value>(route: string, everyMs?: number): Loaded<Value> {
  const [state, setState] = useState<{ route: string; value?: Value; error?: unknown }>({ route });
  const [round, setRound] = useState(0);
  useEffect(() => {
    const left = new AbortController();
    const { signal } = left;
    void (async () => {
      do {
        const read = await request<Value>(route, { signal }).then(
          (value) => ({ value, error: undefined }),
          (error: unknown) => ({ error }),
        );
        if (signal.aborted) return;
        setState((old) => ({ ...(old.route === route && old), route, ...read }));
        await sleep(everyMs ?? 0);
      } while (everyMs && !signal.aborted);
    })();
    return () => left.abort();
  }, [route, everyMs, round]);
  return { ...(state.route === route && state), refresh: () => setRound((count) => count + 1) };
}

/** A task's log as it grows. After a break it goes on from the last event that it has. */
export function useLog(id: string): { events: TaskEvent[]; error?: unknown } {
  const [log, setLog] = useState<{ events: TaskEvent[]; error?: unknown }>({ events: [] });
  useEffect(() => {
    const left = new AbortController();
    const { signal } = left;
    const backoff = new Backoff({ firstMs: 500, maxMs: 2000 });
    let events: TaskEvent[] = [];
    void (async () => {
      while (!signal.aborted) {
        try {
          const route = `${path("tasks", id, "stream")}?after=${events.at(-1)?.seq ?? 0}`;
          for await (const batch of stream<TaskEvent>(route, { signal })) {
            events = events.concat(batch);
            setLog({ events });
            backoff.reset();
          }
        } catch (error) {
          if (signal.aborted) return;
          setLog({ events, error });
          if (error instanceof Refusal && error.code === "not_found") return;
        }
        if (events.at(-1)?.type === "end") return;
        await backoff.wait({});
      }
    })();
    return () => left.abort();
  }, [id]);
  return log;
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
