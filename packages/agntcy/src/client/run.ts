import {
  type AgentEvent,
  type Answer,
  type Context,
  createMessage,
  type Json,
  type JsonObject,
  type Logger,
  type Message,
  onAbort,
  ProtoError,
} from "@proto/core";
import { stableId, validate } from "@proto/wire";
import * as z from "zod";
import type { AgntcyConfig } from "../config.js";
import { fromError } from "../errors.js";
import { inputTitle } from "../specs.js";
import {
  creationSchema,
  type Descriptor,
  json,
  keys,
  objectOf,
  present,
  runSchema,
} from "../wire.js";
import type { Api } from "./api.js";
import { inputFor } from "./input.js";
import { readInterrupt } from "./question.js";
import { OutputReader } from "./reader.js";
import { type Stop, type Watched, watch } from "./watch.js";

const requestMs = 30_000;

export interface Remote {
  api: Api;
  config: AgntcyConfig;
  logger: Logger;
  agentId: string;
  descriptor: Descriptor;
}

/** It is stored, so a later release must still read every field. */
const handleSchema = z.object({
  run: z.string(),
  thread: z.string().optional(),
  /** Tells the interrupt that was put to the caller from any later one, which its answer must not settle. */
  asked: z.string().optional(),
});
type Handle = z.infer<typeof handleSchema>;

const threadSchema = z.object({ thread_id: z.string().min(1) });

const runsPath = (thread: string | undefined) =>
  thread === undefined ? "/runs" : `/threads/${encodeURIComponent(thread)}/runs`;
const pathOf = ({ run, thread }: Handle) => `${runsPath(thread)}/${encodeURIComponent(run)}`;
const isShutdown = (signal: AbortSignal) =>
  signal.aborted && ProtoError.from(signal.reason).code === "shutdown";

/** For a request that a cancel must not cut short, since only its reply names what to cancel. */
export async function despiteCancel<T>(
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const stop = new AbortController();
  const release = onAbort(signal, () => isShutdown(signal) && stop.abort(signal.reason));
  const timeout = new ProtoError("timeout", "The agent's server gave no reply in 30 s.", {
    dispatched: true,
  });
  const timer = setTimeout(() => stop.abort(timeout), requestMs);
  try {
    return await work(stop.signal);
  } finally {
    clearTimeout(timer);
    release();
  }
}

/** A run is made in the background and then joined, so that it has an id before it has any output. */
export async function* runTurn(
  remote: Remote,
  message: Message,
  context: Context,
): AsyncGenerator<AgentEvent> {
  const { api, descriptor } = remote;
  const { conversation, signal, warn } = context;
  const creation = creationFor(remote, message, context);
  const post = <T>(path: string, body: Json, schema: z.ZodType<T>) => {
    signal.throwIfAborted();
    return despiteCancel(signal, (limit) => api.post(path, body, schema, limit));
  };
  const create = async (thread?: string): Promise<Handle> => {
    const body = thread === undefined ? { ...creation, on_completion: "keep" } : creation;
    return { run: (await post(runsPath(thread), body, runSchema)).run_id, thread };
  };
  const hasThreads = conversation !== undefined && descriptor.specs.capabilities.threads;
  const { thread } = objectOf(conversation?.state);

  let handle =
    hasThreads && typeof thread === "string"
      ? await create(thread).catch((error) => {
          if (ProtoError.from(error).code !== "not_found") throw error;
          return undefined;
        })
      : undefined;
  if (!handle && conversation?.state != null) {
    const why = hasThreads ? "has lost the thread" : "has no threads";
    warn({
      feature: "conversation",
      message: `"${api.name}" ${why}, so it does not know the earlier turns.`,
    });
  }
  handle ??= await create(
    hasThreads ? (await post("/threads", {}, threadSchema)).thread_id : undefined,
  );
  const opening: AgentEvent[] = [{ type: "handle", handle }];
  if (conversation) opening.push({ type: "conversation", state: { thread: handle.thread } });
  yield* follow(remote, handle, context, { opening });
}

export function resumeTurn(
  remote: Remote,
  stored: Json,
  answer: Answer | undefined,
  context: Context,
) {
  return follow(remote, validate(handleSchema, stored, "handle"), context, { answer });
}

function creationFor(
  { agentId, config, descriptor: { specs } }: Remote,
  message: Message,
  { warn }: Context,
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
    agent_id: agentId,
    input: inputFor(specs.input, message, config.inputField, warn),
    metadata: message.metadata,
    config: present({
      ...objectOf(kept.config),
      ...present({ configurable: config.configurable }),
    }),
    stream_mode: modes.length > 1 ? modes : modes[0],
    on_disconnect: "continue",
  };
}

/** Unless the run has ended, or is being left to another process, leaving this cancels it. */
async function* follow(
  { api, config, descriptor: { specs }, logger }: Remote,
  { asked, ...handle }: Handle,
  context: Context,
  { opening, answer }: { opening?: AgentEvent[]; answer?: Answer },
): AsyncGenerator<AgentEvent> {
  const { signal } = context;
  const { values, custom } = specs.capabilities.streaming ?? {};
  const path = pathOf(handle);
  const isOurs = specs.input.title === inputTitle;
  const reader = new OutputReader(config.outputField, context.warn);
  const lastId = isOurs && opening ? "0" : undefined;
  const run: Watched = { api, path, reader, isOurs, lastId, canStream: Boolean(values || custom) };
  let stored = answer && { asked, answer };
  let hasEnded = false;
  try {
    yield* opening ?? [];
    for (;;) {
      signal.throwIfAborted();
      const stop = yield* watch(run, signal);
      if (stop.output.type !== "interrupt") {
        hasEnded = true;
        return yield* conclude(stop, reader, isOurs);
      }
      const { question, resume } = readInterrupt(stop.output.interrupt, specs);
      const id = question.id ?? stableId(stop.output.interrupt, stop.updatedAt);
      yield { type: "handle", handle: { ...handle, asked: id } };
      const given = stored?.asked === id ? stored.answer : await context.ask(question);
      stored = undefined;
      if (given.message?.parts.some(({ type }) => type === "file")) {
        context.warn({ feature: "file", message: "The answer to an interrupt holds no files." });
      }
      const payload = resume(given);
      if (payload === undefined) {
        const message = createMessage("The question was declined, so the run was cancelled.", {
          direction: "response",
        });
        return yield { type: "end", outcome: "cancelled", message };
      }
      await api.post(path, payload, json, signal).catch((error) => {
        // Our own server may have closed the question meanwhile, and its run shows what came of that.
        if (question.id === undefined || ProtoError.from(error).code !== "conflict") throw error;
      });
      yield { type: "handle", handle };
    }
  } catch (error) {
    throw signal.aborted ? signal.reason : ProtoError.from(error).afterDispatch();
  } finally {
    if (!hasEnded && !isShutdown(signal)) {
      await api
        .post(`${path}/cancel`, undefined, json, AbortSignal.timeout(requestMs))
        .catch((error) => {
          logger.warn(
            { backend: api.name },
            `A run could not be cancelled: ${ProtoError.from(error).message}`,
          );
        });
    }
  }
}

function* conclude(
  { output, status }: Stop,
  reader: OutputReader,
  isOurs: boolean,
): Generator<AgentEvent> {
  if (output.type === "result" || output.type === "values") yield* reader.read(output);
  yield* reader.finish();
  if (output.type === "error") return yield fromError(output, `${status}`);
  // For a caller of this protocol, the result keeps the shape of the agent's own schema.
  const { type: _type, run_id: _id, status: _status, [keys.warnings]: _warnings, ...own } = output;
  const agntcy = { ...present(own), values: own.values ?? {} };
  yield { type: "end", outcome: "completed", ...(!isOurs && { native: { agntcy } }) };
}
