import {
  collectOutput,
  type Ending,
  type JsonObject,
  type Message,
  type OpenQuestion,
  operatorNotice,
  outputParts,
  type Task,
  type TaskEvent,
} from "@proto/core";
import { ignore, toCreation } from "../creation.js";
import { endingStatus, toError, toResult } from "../errors.js";
import { toInterrupt } from "../to-wire.js";
import { keys, type RunStatus } from "../wire.js";
import { agentId } from "./agents.js";
import { type Reader, timeOf } from "./call.js";
import { Transcript } from "./transcript.js";

/** A task, with the message that began it. That holds the request, so a run needs no record of its own. */
export type Run = { task: Task; message: Message };

export function threadOf({ message }: Run): string | undefined {
  const id = message.native?.agntcy?.$thread;
  return typeof id === "string" ? id : undefined;
}

/** A run that waits for an operator is not its caller's to resume, and so is pending. */
export function statusOf({
  question,
  ending,
}: {
  question?: OpenQuestion;
  ending?: Ending;
}): RunStatus {
  if (ending) return endingStatus(ending);
  return question && !question.operatorOnly ? "interrupted" : "pending";
}

export function toRun(run: Run, status: RunStatus, updatedAt = run.task.updatedAt): JsonObject {
  const { task, message } = run;
  return {
    run_id: task.id,
    thread_id: threadOf(run),
    agent_id: agentId(task.agent),
    created_at: timeOf(task.createdAt),
    updated_at: timeOf(updatedAt),
    status,
    creation: toCreation(message, ignore),
  };
}

/** The events that change a run's status. */
export const statusTypes = ["question", "answer", "end"] as const;

/** A run's status as of the last event that was applied. */
export class RunState {
  seq = 0;
  question?: OpenQuestion;
  ending?: Ending;
  changedAt?: number;

  apply(event: TaskEvent): void {
    this.seq = event.seq;
    if (event.type !== "question" && event.type !== "answer" && event.type !== "end") return;
    this.changedAt = event.at;
    this.question = event.type === "question" ? event.question : undefined;
    if (event.type === "end") this.ending = event;
  }

  /** Goes to event `seq`, and reads only the last change before it. */
  async moveTo({ tasks, caller }: Reader, id: string, seq: number): Promise<void> {
    const query = { latest: [statusTypes], upTo: seq };
    for (const event of seq > 1 ? await tasks.history(id, caller, query) : []) this.apply(event);
    this.seq = seq;
  }

  get status(): RunStatus {
    return statusOf(this);
  }
}

/** A run as of the last event that was applied, with its output. */
export class RunView extends RunState {
  readonly run: Run;
  readonly #transcript: Transcript;

  /** The run as it was when it was read. What came later is for `apply`. */
  static async read(reader: Reader, run: Run): Promise<RunView> {
    const { id, seq } = run.task;
    const view = new RunView(reader, run, seq);
    await view.moveTo(reader, id, seq);
    return view;
  }

  /** For one who will `moveTo` event `seq`, and apply those after it. */
  constructor(reader: Reader, run: Run, seq: number) {
    super();
    this.run = run;
    this.#transcript = new Transcript(reader, { id: run.task.id, seq });
  }

  override apply(event: TaskEvent): void {
    // What `moveTo` reads is in the transcript's part of the log already.
    if (event.seq > this.#transcript.seq) this.#transcript.add(event);
    super.apply(event);
  }

  /** It has passed the events that there were when the run was read, whose questions may be closed. */
  get isCurrent(): boolean {
    return this.seq >= this.run.task.seq;
  }

  snapshot(): JsonObject {
    return toRun(this.run, this.status, this.changedAt ?? this.run.task.createdAt);
  }

  /** The events that its result is made of. */
  outputEvents(): Promise<readonly TaskEvent[]> {
    return this.#transcript.events();
  }

  /** The whole output so far. */
  async result(): Promise<JsonObject> {
    const events = await this.outputEvents();
    const warnings = events.flatMap((event) => (event.type === "warning" ? event.warning : []));
    const parts = outputParts(collectOutput(events));
    const { values, messages } = toResult(parts, (warning) => warnings.push(warning));
    const notice = this.question?.operatorOnly
      ? operatorNotice(this.run.task.id, this.question)
      : undefined;
    return {
      ...(this.ending?.native?.agntcy ?? { values: { ...values, notice }, messages }),
      [keys.warnings]: warnings.length > 0 ? warnings : undefined,
    };
  }

  /** For a run that has a question or an ending. */
  async output(): Promise<JsonObject> {
    const { id } = this.run.task;
    if (this.question) return { type: "interrupt", interrupt: toInterrupt(id, this.question) };
    if (this.ending && this.status !== "success") return toError(id, this.ending);
    return { ...(await this.result()), type: "result" };
  }
}
