import type { Json, JsonObject } from "@proto/core";
import { type SseEvent, validate } from "@proto/wire";
import type { ZodType } from "zod";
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

/** The operations. Their params have been read to 1.0, and their results are of 1.0 too. */
export const handlers: Record<Method, Handler> = {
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

export function isStream(result: Result): result is AsyncIterable<Frame> {
  return Symbol.asyncIterator in result;
}

/** The events of a stream over HTTP, where a failure is the last of them. */
export async function* toSseEvents(
  frames: AsyncIterable<Frame>,
  encode: (frame: Frame) => string,
  encodeError: (thrown: unknown) => string,
): AsyncGenerator<SseEvent> {
  try {
    for await (const frame of frames) yield { data: encode(frame) };
  } catch (error) {
    yield { event: "error", data: encodeError(error) };
  }
}

/** Throws unless `asked`, the caller's `A2A-Version`, is the version that `what` belongs to. */
export function checkVersion(asked: string | undefined, version: Version, what: string): void {
  if (readVersion(asked) === version) return;
  const said = asked ? `A2A ${asked}` : "A request without a version means A2A 0.3, which";
  const problem = readVersion(asked) ? `does not have ${what}` : "is not supported";
  const message = `${said} ${problem}. Send the header "A2A-Version: ${version}".`;
  throw refusal("unsupported", "VERSION_NOT_SUPPORTED", message);
}
