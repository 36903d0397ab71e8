import { type Ending, isJsonObject, type JsonObject, ProtoError, type Task } from "@proto/core";
import type { RpcErrorObject } from "@proto/wire";
import { toRpcError } from "../errors.js";
import { modern } from "../wire.js";

const pollIntervalMs = 500;

/** Where a task stands, in MCP's terms. */
export type Standing = { statusMessage?: string } & (
  | { status: "working" | "cancelled" }
  | { status: "input_required"; inputRequests: JsonObject }
  | { status: "completed"; result: JsonObject }
  | { status: "failed"; error: RpcErrorObject }
);

/** The same, without a result or a question. */
export type Status = Pick<Standing, "status" | "statusMessage">;

/** How a tool's task ended, if it holds a tool's result or failed to get one. */
export function toolStanding({ outcome, native, error }: Ending): Standing | undefined {
  const result = native?.mcp?.result;
  if (isJsonObject(result)) return { status: "completed", result };
  if (outcome !== "failed" || !error) return undefined;
  const thrown = toRpcError(new ProtoError(error.code, error.message, error));
  return { status: "failed", statusMessage: error.message, error: thrown.toJSON() };
}

/** The fields that a task has wherever it is named. A stored task does not expire. */
export function toWireTask(task: Task, standing: Status, revision: string): JsonObject {
  const common = {
    taskId: task.id,
    status: standing.status,
    statusMessage: standing.statusMessage,
    createdAt: new Date(task.createdAt).toISOString(),
    lastUpdatedAt: new Date(task.updatedAt).toISOString(),
  };
  if (revision >= modern) return { ...common, ttlMs: null, pollIntervalMs };
  return { ...common, ttl: null, pollInterval: pollIntervalMs };
}
