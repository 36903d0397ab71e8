import { createHash } from "node:crypto";
import type { RunnableConfig } from "@langchain/core/runnables";
import { AsyncLocalStorageProviderSingleton } from "@langchain/core/singletons";
import {
  type Answer,
  checkAnswer,
  createMessage,
  isJsonObject,
  ProtoError,
  type Question,
  readAnswer,
} from "@proto/core";
import * as z from "zod";
import { toJson, toText } from "../from-wire.js";

// LangGraph answers an interrupt by running its node again from the top, and hands out the answers
// by their order. This file gives a call the same identity in each of those runs.

/** What LangGraph keeps for one run of a node. */
interface Scratchpad {
  interruptCounter: number;
  resume: unknown[];
  nullResume?: unknown;
}

/** One call of an agent, from a node of a graph that has a checkpointer. */
export interface CallSite {
  id: string;
  /** The graph's step. Calls of the same step run side by side. */
  step: string;
  /** The node has been past this call before. */
  isReplay: boolean;
  /** Throws the interrupt, or in a replay gives its answer. */
  ask(question: Question): Promise<Answer>;
}

const nodes = new WeakMap<Scratchpad, { calls: number; last: Promise<unknown> }>();

/** Runs `work` with its call site, if it has one. A node's calls run one after another, to keep their order. */
export function atCallSite<T>(
  config: RunnableConfig,
  work: (site?: CallSite) => Promise<T>,
): Promise<T> {
  const { thread_id, checkpoint_ns, __pregel_checkpointer, __pregel_scratchpad } =
    config.configurable ?? {};
  const pad: Scratchpad | undefined = __pregel_scratchpad;
  if (!pad || !__pregel_checkpointer) return work();

  const node = nodes.get(pad) ?? { calls: 0, last: Promise.resolve() };
  nodes.set(pad, node);
  const identity = JSON.stringify([thread_id, checkpoint_ns, node.calls++]);
  const result = node.last.then(() =>
    work({
      id: createHash("sha256").update(identity).digest("base64url"),
      step: `${config.metadata?.langgraph_step}`,
      isReplay: pad.nullResume !== undefined || pad.resume.length > pad.interruptCounter + 1,
      ask: (question) => interruptWith(question, config),
    }),
  );
  // The calls behind an interrupt wait for the replay. Those behind a failure go on.
  node.last = result.catch((error) => (error?.is_bubble_up ? Promise.reject(error) : undefined));
  node.last.catch(() => {});
  return result;
}

async function interruptWith(question: Question, config: RunnableConfig): Promise<Answer> {
  const { interrupt } = await import("@langchain/langgraph");
  const value = toJson({ ...question, native: undefined }) as object;
  // A wrong answer is stored too, and would fail each replay. So the question is put again.
  for (let error: string | undefined; ; ) {
    const ask = () => interrupt(error ? { ...value, error } : value);
    const given = AsyncLocalStorageProviderSingleton.runWithConfig(config, ask);
    try {
      return answerOf(question, given);
    } catch (thrown) {
      error = ProtoError.from(thrown).message;
    }
  }
}

const answerSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("text"), text: z.string() }),
  z.object({ kind: z.literal("option"), optionId: z.string() }),
  z.object({ kind: z.literal("form"), values: z.custom<object>(isJsonObject) }),
  z.object({ kind: z.literal("declined") }),
]);

function answerOf(question: Question, given: unknown): Answer {
  const { data } = answerSchema.safeParse(given);
  if (data) return checkAnswer(question, data as Answer);
  return readAnswer(question, createMessage(toText(given ?? "")));
}
