import { type Agent, budget, isJsonObject, type OutputEvent, weigh } from "@proto/core";
import { serveStream } from "../call.js";
import { toContent } from "../from-wire.js";
import type { Kit } from "../library.js";
import {
  inputFor,
  noOutput,
  type RunnableOptions,
  type Streamable,
  stream,
  withWatcher,
} from "./input.js";
import { Speaker, watch } from "./watcher.js";

interface Step {
  bound?: Step;
  first?: Step;
  last?: Step;
  inputVariables?: string[];
  parsePartialResult?: unknown;
  _modelType?: unknown;
}

/** A runnable that is no graph. Its reply is what it streams. */
export function runChain(kit: Kit, chain: Streamable, options: RunnableOptions): Agent["run"] {
  const first = edgeOf(chain as Step, "first");
  // A parser of JSON gives all that it has so far in each chunk. Others give the next piece.
  const isCumulative = Boolean(edgeOf(chain as Step, "last").parsePartialResult);

  return async function* (message, context) {
    const input =
      first._modelType && !options.input
        ? [new kit.messages.HumanMessage({ content: toContent(message.parts) })]
        : inputFor(kit, message, first.inputVariables ?? [], options, context.warn);
    yield* serveStream<OutputEvent, void>(kit, context, async (emit, signal, room) => {
      const speaker = new Speaker(emit, context.warn);
      const id = context.conversation?.id ?? crypto.randomUUID();
      const config = {
        ...options.config,
        signal,
        configurable: { ...options.config?.configurable, thread_id: id, sessionId: id },
        callbacks: withWatcher(options, watch(kit, speaker, room)),
      };
      let whole: unknown;
      let bytes = 0;
      let hasOutput = false;
      for await (const chunk of await stream(chain, input, config)) {
        const piece = options.output && isJsonObject(chunk) ? chunk[options.output] : chunk;
        const isSpeech = typeof piece === "string" || kit.messages.BaseMessage.isInstance(piece);
        if (piece === undefined) continue;
        hasOutput = true;
        if (isSpeech && !isCumulative) speaker.give(kit, piece);
        else whole = isCumulative || whole === undefined ? piece : join(kit, whole, piece);
        if (!isSpeech && !isCumulative) bytes += weigh(piece);
        budget().checkSize(bytes, "The chain's output");
        await room();
      }
      if (options.output && !hasOutput) throw noOutput(options.output);
      speaker.give(kit, whole);
    });
    yield { type: "end", outcome: "completed" };
  };
}

function edgeOf(step: Step, edge: "first" | "last"): Step {
  const inner = step.bound ?? step[edge];
  return inner && "invoke" in inner ? edgeOf(inner, edge) : step;
}

/** As LangChain joins chunks: those that cannot be joined replace each other. */
function join(kit: Kit, whole: unknown, piece: unknown): unknown {
  try {
    return kit.stream.concat(whole as object, piece as object);
  } catch {
    return piece;
  }
}
