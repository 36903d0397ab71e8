import { AsyncLocalStorage } from "node:async_hooks";
import { abortable, Channel, type Context, createContext, Gate, ProtoError } from "@proto/core";
import type { Kit } from "./library.js";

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
export async function serve<T>(kit: Kit, context: Context, work: () => Promise<T>): Promise<T> {
  context.signal.throwIfAborted();
  // A graph that is called from within another, through our ports, would take itself for a subgraph.
  const ambient = kit.singletons.AsyncLocalStorageProviderSingleton.getInstance();
  try {
    const working = served().run(context, () => ambient.run(undefined, work));
    return await abortable<T>(working, context.signal);
  } catch (thrown) {
    context.signal.throwIfAborted();
    throw failureOf(thrown);
  }
}

/** Resolves, or is nothing, when the reader of a stream is ready for more. */
export type Room = () => Promise<void> | undefined;

/** `serve`, for work that emits events. It is stopped if their reader leaves. */
export async function* serveStream<Event, Result>(
  kit: Kit,
  context: Context,
  work: (emit: (event: Event) => void, signal: AbortSignal, room: Room) => Promise<Result>,
): AsyncGenerator<Event, Result> {
  const left = new AbortController();
  const signal = AbortSignal.any([context.signal, left.signal]);
  const gate = new Gate();
  const events = new Channel<Event>({ pause: gate.pause });
  const result = serve(kit, { ...context, signal }, () =>
    work(
      (event) => events.push(event),
      signal,
      () => gate.opened,
    ),
  );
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

/** Middleware wraps what a model or a tool threw, and providers' errors have an HTTP status. */
function failureOf(thrown: unknown): ProtoError {
  for (let error = thrown, depth = 0; error instanceof Error && depth < 16; depth++) {
    if (error instanceof ProtoError) return error;
    if ("status" in error && error.status === 429)
      return new ProtoError("rate_limited", error.message, { cause: thrown });
    error = (error as Error).cause;
  }
  return ProtoError.from(thrown, "backend_failed");
}
