import {
  type Agent,
  type AgentEvent,
  type Answer,
  type Context,
  type Json,
  ProtoError,
} from "@proto/core";
import { toPlain } from "../from-wire.js";
import type { Kit } from "../library.js";
import { runChain } from "./chain.js";
import { inputFor, type RunnableOptions, type Streamable } from "./input.js";
import { breakpoint, pauseOf } from "./interrupts.js";
import { inputKeysOf, isGraph, type Stop, Thread } from "./thread.js";

/** A run that waits at a question. */
type Handle = {
  thread: string;
  stop: Stop;
  /** What the stop's earlier questions were answered with. */
  values: Json[];
  hasSpoken: boolean;
};

export function fromRunnable(kit: Kit, runnable: Streamable, options: RunnableOptions = {}): Agent {
  const { input: _input, output: _output, config: _config, ...described } = options;
  const describe = () => ({ ...described, name: described.name ?? "langchain" });
  if (!isGraph(runnable)) return { describe, run: runChain(kit, runnable, options) };

  return {
    describe,
    async *run(message, context) {
      const { id = crypto.randomUUID(), state } = context.conversation ?? {};
      const thread = new Thread(kit, runnable, options, id, context);
      const input = inputFor(kit, message, inputKeysOf(runnable), options, context.warn);
      const latest = await thread.read();
      if (state && !latest) {
        const cause = runnable.checkpointer
          ? "'s checkpointer has lost"
          : " has no checkpointer for";
        context.warn({ feature: "history", message: `The graph${cause} the earlier turns.` });
      }
      if (!state) yield { type: "conversation", state: true };
      const { messages } = Object(input);
      const open = latest && Array.isArray(messages) ? await thread.missingResults(latest) : [];
      const mended = open.length > 0 && { ...Object(input), messages: [...open, ...messages] };
      const stop = yield* thread.advance(mended || input);
      yield* converse(kit, thread, context, { stop, values: [] });
    },

    async *resume(stored, answer, context) {
      context.signal.throwIfAborted();
      const handle = stored as Handle | null;
      if (!handle) {
        const message =
          "The graph was interrupted while it ran. What it had done by then is unknown.";
        throw new ProtoError("shutdown", message);
      }
      const thread = new Thread(kit, runnable, options, handle.thread, context);
      thread.hasSpoken = handle.hasSpoken;
      if ((await thread.read())?.id !== handle.stop.checkpoint) {
        const message =
          "The graph's checkpointer no longer has the run that asked. One in memory lasts only as long as its process.";
        throw new ProtoError("unavailable", message);
      }
      // The task engine drops an answer with each new handle, so this one is to the handle's question.
      yield* converse(kit, thread, context, handle, answer);
    },
  };
}

/** Puts the questions of each stop, one by one, and goes on until the graph ends. */
async function* converse(
  kit: Kit,
  thread: Thread,
  context: Context,
  from: { stop?: Stop; values: Json[] },
  given?: Answer,
): AsyncGenerator<AgentEvent> {
  let { stop, values } = from;
  let held = given;
  while (stop) {
    const { interrupts, next } = stop;
    const pauses = interrupts.length > 0 ? interrupts.map(pauseOf) : [breakpoint(next)];
    for (const { question, read } of pauses.flatMap((one) => one.askings).slice(values.length)) {
      const { id, hasSpoken } = thread;
      const handle: Handle = { thread: id, stop, values, hasSpoken };
      if (!held) yield { type: "handle", handle };
      const value = read(held ?? (await context.ask(question)));
      held = undefined;
      if (value === undefined) {
        const message = `The graph was stopped, as this was refused: ${question.text}`;
        yield { type: "end", outcome: "rejected", error: { code: "forbidden", message } };
        return;
      }
      values = [...values, toPlain(value, context.warn)];
    }
    const rest = [...values];
    const resumes = pauses.map(({ askings, resume }) => resume(rest.splice(0, askings.length)));
    const resume = Object.fromEntries(interrupts.map(({ id }, index) => [id, resumes[index]]));
    const input = interrupts.length > 0 ? new (await kit.graph()).Command({ resume }) : null;
    // From here an approved tool may have run, so these answers must not be used again.
    yield { type: "handle", handle: null };
    stop = yield* thread.advance(input);
    values = [];
  }
  yield { type: "end", outcome: "completed" };
}
