import { AsyncLocalStorage } from "node:async_hooks";
import { abortable, Channel, type Context, createContext, ProtoError } from "@proto/core";
import { Gate } from "@proto/core/internal";
import { failureOf } from "./errors.js";
import type { LangChain } from "./library.js";

// LangChain gives embeddings no config, and a node need not pass its own on. So the caller's context
// travels beside the call. The store is global since the CLI and a user's module each have a copy of
// this package.
const key = Symbol.for("@proto/langchain.context");

function served(): AsyncLocalStorage<Context> {
  const holder = globalThis as { [key]?: AsyncLocalStorage<Context> };
  holder[key] ??= new AsyncLocalStorage();
  return holder[key];
}

export interface CallOptions {
  /**
   * Goes with each call: `ask` takes questions, and `warn` hears of loss. Inside something that we
   * serve, the default is the context of its caller.
   */
  context?: Partial<Context>;
}

/** The context with which LangChain calls one of our ports. */
export function contextOf({ context }: CallOptions, signal?: AbortSignal): Context {
  const outer = served().getStore();
  // These three belong to the outer call alone.
  const {
    conversation: _conversation,
    deadline: _deadline,
    detach: _detach,
    ...rest
  } = outer ?? {};
  const signals = [signal, context?.signal, outer?.signal].filter((one) => one !== undefined);
  return createContext({
    ...rest,
    canAsk: outer?.canAsk || context?.ask !== undefined,
    ...context,
    signal: AbortSignal.any(signals),
  });
}

/** Runs LangChain's code for a caller, and waits no longer than that caller does. */
export async function serve<T>(
  lc: LangChain,
  context: Context,
  work: () => Promise<T>,
): Promise<T> {
  context.signal.throwIfAborted();
  // A graph that is called from within another, through our ports, would take itself for a subgraph.
  const ambient = lc.singletons.AsyncLocalStorageProviderSingleton.getInstance();
  try {
    const working = served().run(context, () => ambient.run(undefined, work));
    return await abortable<T>(working, context.signal);
  } catch (thrown) {
    context.signal.throwIfAborted();
    throw failureOf(thrown);
  }
}

/** Gives a promise to await while the reader of a stream is far behind. */
export type Ready = () => Promise<void> | undefined;

/** The events that `work` emits, as a stream. The work is stopped if their reader leaves. */
export async function* streamOf<Event, Result>(
  outer: AbortSignal | undefined,
  work: (emit: (event: Event) => void, signal: AbortSignal, ready: Ready) => Promise<Result>,
): AsyncGenerator<Event, Result> {
  const left = new AbortController();
  const signal = outer ? AbortSignal.any([outer, left.signal]) : left.signal;
  const gate = new Gate();
  const events = new Channel<Event>({ pause: gate.pause });
  const emit = (event: Event) => events.push(event);
  const ready = () => gate.opened && abortable(gate.opened, signal).catch(() => {});
  const result = work(emit, signal, ready);
  const close = () => events.close();
  result.then(close, close);
  let isOver = false;
  try {
    yield* events;
    isOver = true;
    return await result;
  } finally {
    if (!isOver) left.abort(new ProtoError("cancelled", "The caller has left."));
  }
}
