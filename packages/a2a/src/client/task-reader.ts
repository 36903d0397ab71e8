import {
  type AgentEvent,
  type Ending,
  isFinished,
  type JsonObject,
  type Question,
  stringifyJson,
} from "@proto/core";
import { omit } from "@proto/core/internal";
import { stableId } from "@proto/wire";
import * as z from "zod";
import { keys } from "../conventions.js";
import {
  fromWireMessage,
  neutralStates,
  readEnding,
  readProgress,
  readQuestion,
} from "../from-wire.js";
import { keep, leftovers } from "../native.js";
import type { Warn } from "../to-wire.js";
import type { Frame, WireMessage, WireStatus, WireTask } from "../wire.js";
import { ArtifactReader } from "./artifact-reader.js";
import type { Handle } from "./handle.js";

/** `key` is the same each time that this question is seen. */
export type Asked = { type: "question"; question: Question; key: string };

/** Where a task stops: at its ending, or to wait for an answer. */
export type Stop = Ending | Asked;

const warningsSchema = z.array(z.object({ feature: z.string(), message: z.string() })).catch([]);

/** Reads the frames of one remote task, in which snapshots and updates overlap, as events. */
export class TaskReader {
  readonly #artifacts: ArtifactReader;
  readonly #warn: Warn;
  readonly #backend: string;
  readonly #warned = new Set<string>();
  #taskFields?: string;
  #hasBegun: boolean;
  /** All of the handle but the artifacts' offsets. */
  readonly state: Partial<Omit<Handle, "marks">>;
  /** A restart has voided artifacts that the task still has, and only a snapshot gives them again. */
  needsSnapshot = false;

  constructor({ marks = [], ...state }: Partial<Handle>, backend: string, warn: Warn) {
    this.#backend = backend;
    this.state = state;
    this.#hasBegun = state.taskId !== undefined;
    this.#artifacts = new ArtifactReader(marks);
    this.#warn = warn;
  }

  handle(isProgress?: true): AgentEvent {
    const marks = [...this.#artifacts.offsets.values()];
    return { type: "handle", handle: { ...this.state, marks }, isProgress };
  }

  /** `isReply` says that the frame is the first in reply to a message. */
  *read(frame: Frame, isReply: boolean): Generator<AgentEvent, Stop | undefined> {
    const { task, message, statusUpdate, artifactUpdate } = frame;
    const { contextId, metadata } = task ?? message ?? statusUpdate ?? artifactUpdate ?? {};
    const isNewTask = this.state.taskId === undefined;
    this.state.taskId ??= taskIdOf(frame);
    if (contextId && contextId !== this.state.contextId) {
      this.state.contextId = contextId;
      yield { type: "conversation", state: { contextId } };
    }
    // A task that is over when it is first seen leaves nothing to resume.
    const canResume = !(isNewTask && task && isOver(task));
    if (isNewTask && !message && canResume) yield this.handle();
    if (isNewTask && (!message || message.referenceTaskIds?.length)) {
      // With this in the log, a server can map the references to and from this task.
      const $origin = { backend: this.#backend, taskId: this.state.taskId };
      yield { type: "native", native: { a2a: { $origin } } };
    }
    const restarts = metadata?.[keys.restarts];
    if (typeof restarts === "number" && restarts > (this.state.restarts ?? 0)) {
      this.state.restarts = restarts;
      if (!isNewTask) yield* this.#restart();
    }
    if (message) return yield* this.#message(message, isReply);
    if (task) return yield* this.#snapshot(task, canResume);
    if (statusUpdate) {
      const rest = this.#rest(omit(statusUpdate, "taskId", "contextId", "status"));
      return yield* this.#status(statusUpdate.status, rest);
    }
    // At a restart, each artifact is emptied for the sake of clients that know of no restarts.
    if (artifactUpdate && restarts === undefined) {
      const { artifact, append, lastChunk, ...fields } = artifactUpdate;
      if (!append && this.#artifacts.rewritesReply(artifact)) {
        this.needsSnapshot = this.#artifacts.offsets.size > 1;
        yield* this.#restart();
      }
      const rest = this.#rest(omit(fields, "taskId", "contextId"));
      const event = this.#artifacts.update(artifact, append, lastChunk);
      if (event) yield { ...event, ...keep(rest) };
      // Text needs its offset stored, as it cannot be replaced on resuming.
      if (event && (event.type === "text" || lastChunk)) yield this.handle(true);
    }
    return undefined;
  }

  *#restart(): Generator<AgentEvent> {
    this.#artifacts.offsets.clear();
    yield { type: "restart" };
    yield this.handle(true);
  }

  *#message(wire: WireMessage, isReply: boolean): Generator<AgentEvent, Stop | undefined> {
    if (!isReply) return yield* this.#status({ state: "TASK_STATE_WORKING", message: wire }, {});
    const message = fromWireMessage(
      { ...wire, ...this.#rest({ metadata: wire.metadata }) },
      "response",
    );
    return { type: "end", outcome: "completed", message, direct: !this.#hasBegun || undefined };
  }

  *#snapshot(task: WireTask, canResume: boolean): Generator<AgentEvent, Stop | undefined> {
    const { status, artifacts = [], history = [], ...fields } = task;
    const $task = leftovers(this.#rest(omit(fields, "id", "contextId")));
    const taskFields = $task && stringifyJson($task);
    if ($task && taskFields !== this.#taskFields)
      yield { type: "native", native: { a2a: { $task } } };
    this.#taskFields = taskFields;

    // What the agent said while nobody was listening is only in the history.
    const known = history.findLastIndex(({ messageId }) => messageId === this.state.messageId);
    for (const message of known === -1 ? [] : history.slice(known + 1)) {
      if (message.messageId === status.message?.messageId) break;
      this.state.messageId = message.messageId;
      if (message.role === "ROLE_AGENT" && !isRestartNotice(message)) yield readProgress(message);
    }

    this.needsSnapshot = false;
    if (artifacts.some((one) => this.#artifacts.rewritesReply(one))) yield* this.#restart();
    const isFinal = isOver(task);
    for (const artifact of artifacts) {
      const event = this.#artifacts.snapshot(artifact, isFinal);
      if (event) yield event;
      if (event && canResume) yield this.handle(true);
    }
    return yield* this.#status(status, {});
  }

  *#status(status: WireStatus, fields: JsonObject): Generator<AgentEvent, Stop | undefined> {
    const { state: wireState, message, timestamp, ...others } = status;
    const state = neutralStates[wireState] ?? "working";
    const rest = { ...fields, $status: leftovers(others) };
    const isFirst = !this.#hasBegun;
    const isNew =
      message && message.messageId !== this.state.messageId && !isRestartNotice(message);
    this.#hasBegun = true;
    if (message) this.state.messageId = message.messageId;

    if (isFinished(state)) return readEnding(state, message, rest);
    if (state === "input-required") {
      const question = readQuestion(status, rest);
      const key = stableId(message?.messageId, timestamp, question.text);
      return { type: "question", question, key };
    }
    // Even a bare first status tells a server in front of us that there is a task.
    if (isNew || isFirst || leftovers(fields)) {
      yield { ...readProgress(isNew ? message : undefined), ...keep(rest) };
    }
    return undefined;
  }

  /** Takes what an earlier hop says of itself out of `fields`, and raises each of its warnings once. */
  #rest(fields: JsonObject): JsonObject {
    const metadata = fields.metadata as JsonObject | undefined;
    if (!metadata?.[keys.warnings] && !metadata?.[keys.restarts]) return fields;
    for (const warning of warningsSchema.parse(metadata[keys.warnings])) {
      if (!this.#warned.has(warning.message)) this.#warn(warning);
      this.#warned.add(warning.message);
    }
    return { ...fields, metadata: omit(metadata, keys.warnings, keys.restarts) };
  }
}

export function taskIdOf({ task, statusUpdate, artifactUpdate }: Frame): string | undefined {
  return task?.id ?? (statusUpdate ?? artifactUpdate)?.taskId;
}

function isRestartNotice({ metadata }: WireMessage): boolean {
  return metadata?.[keys.restarts] !== undefined;
}

function isOver({ status }: WireTask): boolean {
  return isFinished(neutralStates[status.state] ?? "working");
}
