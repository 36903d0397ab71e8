import {
  type Context,
  hasCode,
  type Json,
  type JsonObject,
  type Message,
  ProtoError,
  withTimeLimit,
} from "@proto/core";
import { objectOf } from "@proto/core/internal";
import * as z from "zod";
import type { AgntcyConfig } from "../config.js";
import { creationSchema, present, runSchema } from "../wire.js";
import type { Api } from "./api.js";
import type { Discovery, RemoteAgent } from "./discovery.js";
import { inputFor } from "./input.js";

const requestMs = 30_000;

/** What one turn works with. */
export interface Turn {
  api: Api;
  config: AgntcyConfig;
  discovery: Discovery;
  context: Context;
}

export type RunIds = { run: string; thread?: string };

const threadSchema = z.object({ thread_id: z.string().min(1) });

export const runsPath = (thread: string | undefined) =>
  thread === undefined ? "/runs" : `/threads/${encodeURIComponent(thread)}/runs`;

/** Creates a background run, which has an id before it has any output, on the conversation's thread. */
export async function createRun(
  turn: Turn,
  agent: RemoteAgent,
  message: Message,
  signal: AbortSignal,
): Promise<RunIds> {
  const { api, context } = turn;
  const { conversation } = context;
  const creation = creationFor(turn, agent, message);
  const post = <T>(path: string, body: Json, schema: z.ZodType<T>) => {
    context.signal.throwIfAborted();
    const limit = { what: `Creating a run of "${api.name}"`, timeoutMs: requestMs, signal };
    return withTimeLimit(limit, (limited) => api.post(path, body, schema, limited));
  };
  const create = async (thread?: string): Promise<RunIds> => {
    const body = thread === undefined ? { ...creation, on_completion: "keep" } : creation;
    const { run_id } = await post(runsPath(thread), body, runSchema).catch((error) => {
      throw hasCode(error, "timeout") ? ProtoError.from(error).afterDispatch() : error;
    });
    return { run: run_id, thread };
  };
  const hasThreads = conversation !== undefined && agent.specs.capabilities.threads;
  const { thread } = objectOf(conversation?.state);

  if (hasThreads && typeof thread === "string") {
    try {
      return await create(thread);
    } catch (error) {
      if (!hasCode(error, "not_found")) throw error;
    }
  }
  if (conversation?.state != null) {
    const why = hasThreads ? "has lost the thread" : "has no threads";
    const message = `"${api.name}" ${why}, so it does not know the earlier turns.`;
    context.warn({ feature: "conversation", message });
  }
  if (!hasThreads) return create();
  const { thread_id } = await post("/threads", {}, threadSchema).catch((error) => {
    // An empty thread is no work.
    throw ProtoError.from(error).with({ dispatched: false });
  });
  return create(thread_id);
}

function creationFor(
  { config, context }: Turn,
  { id, specs }: RemoteAgent,
  message: Message,
): JsonObject {
  const kept = message.native?.agntcy ?? {};
  // The fields that the protocol defines are about the caller's own run, but for its config.
  const unknown = Object.entries(kept).filter(
    ([key]) => !(key in creationSchema.shape) && !key.startsWith("$"),
  );
  const modes = (["values", "custom"] as const).filter(
    (mode) => specs.capabilities.streaming?.[mode],
  );
  return {
    ...Object.fromEntries(unknown),
    agent_id: id,
    input: inputFor(specs.input, message, config.inputField, context.warn),
    metadata: message.metadata,
    config: present({
      ...objectOf(kept.config),
      ...present({ configurable: config.configurable }),
    }),
    stream_mode: modes.length > 1 ? modes : modes[0],
    on_disconnect: "continue",
  };
}
