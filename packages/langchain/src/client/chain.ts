import { type Agent, isJsonObject } from "@proto/core";
import { budget, weigh } from "@proto/core/internal";
import { noOutput } from "../errors.js";
import type { LangChain } from "../library.js";
import { toContent } from "../to-wire.js";
import { inputFor, type RunnableOptions, type Streamable } from "./input.js";
import { streamRun } from "./watcher.js";

interface Step {
  bound?: Step;
  first?: Step;
  last?: Step;
  inputVariables?: string[];
  parsePartialResult?: unknown;
  _modelType?: unknown;
}

/** A runnable that is no graph. Its reply is what it streams. */
export function runChain(lc: LangChain, chain: Streamable, options: RunnableOptions): Agent["run"] {
  const first = edgeOf(chain as Step, "first");
  // A parser of JSON gives all that it has so far in each chunk. Others give the next piece.
  const isCumulative = Boolean(edgeOf(chain as Step, "last").parsePartialResult);

  return async function* (message, context) {
    const input =
      first._modelType && !options.input
        ? [new lc.messages.HumanMessage({ content: toContent(message.parts) })]
        : inputFor(lc, message, first.inputVariables ?? [], options, context.warn);
    const id = context.conversation?.id ?? crypto.randomUUID();
    const configurable = { ...options.config?.configurable, thread_id: id, sessionId: id };
    const run = { runnable: chain, input, config: { ...options.config, configurable } };
    yield* streamRun(lc, context, run, async (chunks, writer, ready) => {
      let whole: unknown;
      let bytes = 0;
      let hasOutput = false;
      for await (const chunk of chunks) {
        const piece = options.output && isJsonObject(chunk) ? chunk[options.output] : chunk;
        const isMessage = typeof piece === "string" || lc.messages.BaseMessage.isInstance(piece);
        if (piece === undefined) continue;
        hasOutput = true;
        if (isMessage && !isCumulative) writer.writeValue(lc, piece);
        else whole = isCumulative || whole === undefined ? piece : join(lc, whole, piece);
        if (!isMessage && !isCumulative) bytes += weigh(piece);
        budget().checkSize(bytes, "The chain's output");
        await ready();
      }
      if (options.output && !hasOutput) throw noOutput(options.output);
      writer.writeValue(lc, whole);
    });
    yield { type: "end", outcome: "completed" };
  };
}

function edgeOf(step: Step, edge: "first" | "last"): Step {
  const inner = step.bound ?? step[edge];
  return inner && "invoke" in inner ? edgeOf(inner, edge) : step;
}

/** As LangChain joins chunks: those that cannot be joined replace each other. */
function join(lc: LangChain, whole: unknown, piece: unknown): unknown {
  try {
    return lc.stream.concat(whole as object, piece as object);
  } catch {
    return piece;
  }
}
