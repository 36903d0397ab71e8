import {
  hasCode,
  type JsonObject,
  ProtoError,
  type Release,
  type Task,
  type TaskQuery,
  type TaskState,
  waitingFor,
} from "@proto/core";
import { budget, ReplySize } from "@proto/core/internal";
import { keys } from "../conventions.js";
import { neutralStates } from "../from-wire.js";
import { questionState, wireStates } from "../to-wire.js";
import type { ListRequest, WireState, WireTask } from "../wire.js";
import type { Call } from "./call.js";
import { rowBytes, viewOf } from "./task-view/read.js";

/** The most tasks that `totalSize` counts. */
const maxCounted = 10_000;
const smallPageBytes = 1024 * 1024;

/** A stored question shows as one of three states, by its kind and by who may answer it. */
const storedAs: Partial<Record<WireState, TaskState[]>> = {
  TASK_STATE_WORKING: ["working", "input-required"],
  TASK_STATE_INPUT_REQUIRED: ["input-required"],
  TASK_STATE_AUTH_REQUIRED: ["input-required"],
};

type Query = TaskQuery & { limit: number };
type Page = { tasks: Task[]; next?: string; total: number };

export async function listTasks(call: Call, request: ListRequest): Promise<JsonObject> {
  const { status, pageSize = 50, statusTimestampAfter: since } = request;
  const query: Query = {
    agent: call.agent.name,
    conversationId: request.contextId,
    updatedSince: since === undefined ? undefined : Date.parse(since),
    limit: pageSize,
    cursor: request.pageToken,
  };
  const page =
    status && storedAs[status]
      ? await filteredPage(call, query, status)
      : await storedPage(call, { ...query, state: status && neutralStates[status] });

  const tasks = await rowsOf(call, page.tasks, request);
  const last = tasks.length < page.tasks.length ? page.tasks[tasks.length - 1] : undefined;
  const nextPageToken = last ? pageTokenOf(last) : (page.next ?? "");
  return { tasks, nextPageToken, pageSize, totalSize: page.total };
}

/** Large rows end a page early, which A2A allows, so that it stays within the process's budget. */
async function rowsOf(call: Call, tasks: Task[], request: ListRequest): Promise<WireTask[]> {
  // Not among the replies, where reading the next row would wait for the room that these rows have.
  const { requests, largest } = budget();
  const rows: WireTask[] = [];
  const size = new ReplySize();
  let release: Release | undefined;
  try {
    for (const task of tasks) {
      const row = await rowOf(call, task, request).catch((error) => {
        if (rows.length === 0 || !hasCode(error, "rate_limited")) throw error;
      });
      if (!row) break;
      size.add(row);
      if (size.bytes > largest && rows.length > 0) break;
      rows.push(row);
      if (size.bytes < smallPageBytes) continue;
      release?.();
      release = requests.force({ caller: call.caller.id }, size.bytes);
      if (requests.used > requests.capacity / 4) break;
    }
    return rows;
  } finally {
    release?.();
  }
}

/** A task that is too large has a row all the same, so that it keeps no other from being listed. */
async function rowOf(call: Call, task: Task, request: ListRequest): Promise<WireTask> {
  const { historyLength, includeArtifacts: artifacts = false } = request;
  const shown = { historyLength, artifacts, recentBytes: rowBytes(), isLive: false };
  try {
    const row = (await viewOf(call, task, shown)).snapshot(historyLength);
    return { ...row, artifacts: artifacts ? (row.artifacts ?? []) : undefined };
  } catch (error) {
    if (!hasCode(error, "too_large")) throw error;
  }
  const lost = [{ feature: "artifacts", message: "The task is too large to be listed whole." }];
  try {
    return (await viewOf(call, task, { ...shown, artifacts: false })).snapshot(historyLength, lost);
  } catch (error) {
    if (!hasCode(error, "too_large")) throw error;
  }
  // Even its closing message is too large.
  const status = { state: shownState(task), timestamp: new Date(task.updatedAt).toISOString() };
  return {
    id: task.id,
    contextId: task.conversationId,
    status,
    metadata: { [keys.warnings]: lost },
  };
}

async function storedPage(call: Call, query: Query): Promise<Page> {
  const page = await call.tasks.list(query, call.caller);
  if (!query.cursor && !page.next) return { ...page, total: page.tasks.length };
  const all = { ...query, cursor: undefined, limit: maxCounted };
  return { ...page, total: await call.tasks.count(all, call.caller) };
}

/** For a state that the store cannot select. Such tasks are unfinished, and so are few. */
async function filteredPage(call: Call, query: Query, status: WireState): Promise<Page> {
  const { cursor, limit } = query;
  if (cursor !== undefined && !/^\d{15}_/.test(cursor)) {
    throw new ProtoError("invalid_request", "That is not a cursor from this list.");
  }
  // By id, because a task can change its state between two reads.
  const byId = new Map<string, Task>();
  for (const state of storedAs[status] ?? []) {
    const whole = { ...query, state, cursor: undefined, limit: maxCounted };
    for (const task of (await call.tasks.list(whole, call.caller)).tasks) byId.set(task.id, task);
  }
  const all = [...byId.values()].filter((task) => shownState(task) === status);
  const rest = all
    .filter((task) => cursor === undefined || pageTokenOf(task) < cursor)
    .sort((a, b) => (pageTokenOf(a) < pageTokenOf(b) ? 1 : -1));
  const last = rest.length > limit ? rest[limit - 1] : undefined;
  return { tasks: rest.slice(0, limit), next: last && pageTokenOf(last), total: all.length };
}

function shownState(task: Task): WireState {
  const { question, notice } = waitingFor(task);
  return question ? questionState(question) : wireStates[notice ? "working" : task.state];
}

/** Sorts as text in the order of time. */
function pageTokenOf({ updatedAt, id }: Task): string {
  return `${String(updatedAt).padStart(15, "0")}_${id}`;
}
