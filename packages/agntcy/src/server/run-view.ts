import {
  collectOutput,
  type JsonObject,
  outputParts,
  TaskCursor,
  type TaskEvent,
} from "@proto/core";
import { toError } from "../errors.js";
import { toInterrupt, toResult } from "../to-wire.js";
import { keys, type RunStatus } from "../wire.js";
import { type Reader, type Run, statusOf, toRun } from "./run.js";
import { outputTypes, Transcript } from "./transcript.js";

/** The events that a view needs. */
export const viewTypes = [...outputTypes, ...TaskCursor.stateTypes];

/** A run as of the last event that was applied, with its output. */
export class RunView extends TaskCursor {
  readonly run: Run;
  readonly #transcript: Transcript;

  /** The run as it was when it was read. What came later is for `apply`. */
  static async read(reader: Reader, run: Run): Promise<RunView> {
    const { seq } = run.task;
    const view = new RunView(reader, run, seq);
    await view.moveTo(reader.tasks, reader.caller, seq);
    return view;
  }

  /** The caller is to `moveTo` event `seq`, and then `apply` those after it. */
  constructor(reader: Reader, run: Run, seq: number) {
    super(run.task.id);
    this.run = run;
    this.#transcript = new Transcript(reader, { id: run.task.id, seq });
  }

  override apply(event: TaskEvent): TaskEvent {
    // What `moveTo` reads is in the transcript's part of the log already.
    if (event.seq > this.#transcript.seq) this.#transcript.add(event);
    return super.apply(event);
  }

  get status(): RunStatus {
    return statusOf(this);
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
    return {
      ...(this.ending?.native?.agntcy ?? { values: { ...values, notice: this.notice }, messages }),
      [keys.warnings]: warnings.length > 0 ? warnings : undefined,
    };
  }

  /** For a run that has a question or an ending. */
  async output(): Promise<JsonObject> {
    const { id } = this.run.task;
    if (this.open) return { type: "interrupt", interrupt: toInterrupt(id, this.open) };
    if (this.ending && this.status !== "success") return toError(id, this.ending);
    return { ...(await this.result()), type: "result" };
  }
}
