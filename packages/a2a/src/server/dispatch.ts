import type { Json, JsonObject } from "@proto/core";
import { validate } from "@proto/wire";
import type { ZodType } from "zod";
import type { Operation } from "../dialects/dialect.js";
import { refusal } from "../errors.js";
import {
  type Frame,
  listRequestSchema,
  type Method,
  pushConfigSchema,
  pushListRequestSchema,
  pushRequestSchema,
  readVersion,
  sendRequestSchema,
  taskRequestSchema,
  type Version,
} from "../wire.js";
import { listTasks } from "./list.js";
import {
  cancelTask,
  getTask,
  sendMessage,
  sendStreamingMessage,
  subscribeToTask,
} from "./operations.js";
import { createConfig, deleteConfig, getConfig, listConfigs } from "./push-configs.js";
import type { ServerCall } from "./state.js";

type Result = JsonObject | AsyncIterable<Frame>;
type Handler = (call: ServerCall, params: Json | undefined) => Promise<Result>;

const checked =
  <T>(schema: ZodType<T>, operation: (call: ServerCall, request: T) => Promise<Result>): Handler =>
  (call, params) =>
    operation(call, validate(schema, params, "params"));

const handlers: Record<Method, Handler> = {
  SendMessage: checked(sendRequestSchema, sendMessage),
  SendStreamingMessage: checked(sendRequestSchema, sendStreamingMessage),
  GetTask: checked(taskRequestSchema, getTask),
  ListTasks: checked(listRequestSchema, listTasks),
  CancelTask: checked(taskRequestSchema, cancelTask),
  SubscribeToTask: checked(taskRequestSchema, subscribeToTask),
  CreateTaskPushNotificationConfig: checked(pushConfigSchema, createConfig),
  GetTaskPushNotificationConfig: checked(pushRequestSchema, getConfig),
  ListTaskPushNotificationConfigs: checked(pushListRequestSchema, listConfigs),
  DeleteTaskPushNotificationConfig: checked(pushRequestSchema, deleteConfig),
  GetExtendedAgentCard: (call) => call.server.cards.extended(call),
};

export type Reply = { result: Json } | { events: AsyncIterable<Json> };

/** Runs an operation on params that have been read to 1.0, and writes its result for the caller. */
export async function perform(
  call: ServerCall,
  method: Method,
  params: Json | undefined,
  { result: mapping }: Operation,
): Promise<Reply> {
  const result = await handlers[method](call, params);
  if (!(Symbol.asyncIterator in result)) return { result: mapping.write(result) ?? null };
  async function* events(frames: AsyncIterable<Frame>) {
    for await (const frame of frames) yield mapping.write(frame) ?? null;
  }
  return { events: events(result) };
}

/** Throws unless `asked`, the caller's `A2A-Version`, is the version that `what` belongs to. */
export function checkVersion(asked: string | undefined, version: Version, what: string): void {
  if (readVersion(asked) === version) return;
  const said = asked ? `A2A ${asked}` : "A request without a version means A2A 0.3, which";
  const problem = readVersion(asked) ? `does not have ${what}` : "is not supported";
  const message = `${said} ${problem}. Send the header "A2A-Version: ${version}".`;
  throw refusal("unsupported", "VERSION_NOT_SUPPORTED", message);
}
