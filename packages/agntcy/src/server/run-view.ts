import { type JsonObject, TaskCursor, type TaskEvent } from "@proto/core";
import type { Section } from "@proto/core/internal";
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
  async outputEvents(): Promise<readonly TaskEvent[]> {
    return (await this.#transcript.result()).events;
  }

  /** The whole output so far. */
  async result(): Promise<JsonObject> {
    const result = await this.#transcript.result();
    const warnings = result.events.flatMap((event) =>
      event.type === "warning" ? event.warning : [],
    );
    const sections = result.sections();
    const parts = sections.flatMap((section) => section.parts);
    const { values, messages } = toResult(parts, (warning) => warnings.push(warning));
    const ours = {
      values: { ...values, notice: this.notice },
      messages,
      [keys.sections]: rangesOf(sections, result.mostVoided),
    };
    return {
      ...(this.ending?.native?.agntcy ?? ours),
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

/**
 * Where each section with text lies among the blocks, if there are several. Those that a restart
 * has voided stay as empty ranges, so that a reader who missed it still learns that they are gone.
 */
function rangesOf(sections: Section[], voided: number): number[][] | undefined {
  const ranges: number[][] = [];
  let start = 0;
  for (const { parts, hasHadText } of sections) {
    if (hasHadText) ranges.push([start, start + parts.length]);
    start += parts.length;
  }
  while (ranges.length < voided) ranges.push([start, start]);
  return ranges.length > 1 ? ranges : undefined;
}
