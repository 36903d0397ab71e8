import { setImmediate as nextTurn } from "node:timers/promises";
import {
  type Caller,
  FairTable,
  type Part,
  renderPart,
  stringifyJson,
  type Task,
  type TaskEvent,
  type Tasks,
} from "@proto/core";
import { clip } from "../records/arguments.js";

const maxLength = 200;
/** Of a part that others follow. Instructions and history come first, and are alike in many tasks. */
const maxLeadingLength = 40;
/** What a preview is made from. There is room for the white space that is taken out. */
const source = { parts: 20, length: 10 * maxLength };
/** How long one list may read for. The rows that it does not reach are read by the next. */
const readingMs = 1000;

type Previewed = Task & { preview: { request?: string; error?: string } };

/**
 * The start of each task's request and error. A list is asked for again and again, and an event may be
 * megabytes. But it never changes, so it is read once, and only its start is kept.
 */
export class TaskPreviews {
  readonly #tasks: Tasks;
  readonly #known = new FairTable<string>({ what: "previews", capacity: 10_000 });

  constructor(tasks: Tasks) {
    this.#tasks = tasks;
  }

  /** `listed` must be what the engine gave `reader`, who may then read their logs too. */
  async addTo(listed: Task[], reader: Caller): Promise<Previewed[]> {
    const signal = AbortSignal.timeout(readingMs);
    const rows: Previewed[] = [];
    // One at a time, so that no more than one large event is in memory.
    for (const task of listed) {
      const hasError = task.state === "failed" || task.state === "rejected";
      const request = await this.#startOf(task, 1, reader, signal);
      const error = hasError ? await this.#startOf(task, task.seq, reader, signal) : undefined;
      rows.push({ ...task, preview: { request, error } });
    }
    return rows;
  }

  async #startOf(task: Task, seq: number, reader: Caller, signal: AbortSignal) {
    const key = `${seq} ${task.id}`;
    const known = this.#known.get(key, task.caller);
    if (known !== undefined || signal.aborted) return known;
    const reading = this.#tasks.follow(task.id, reader, { after: seq - 1, upTo: seq, signal });
    let start: string | undefined;
    try {
      for await (const event of reading) start = previewOf(event);
    } catch {
      // A task that has just expired, or whose log cannot be read, is still a row of the list.
    }
    // A text that was only trimmed would keep all of its white space in memory.
    if (start !== undefined) this.#known.add(key, task.caller, structuredClone(start));
    // A store may read without ever giving way to other callers.
    await nextTurn();
    return start;
  }
}

function previewOf(event: TaskEvent): string {
  if (event.type === "message") return lineOf(event.message.parts);
  if (event.type !== "end") return "";
  const text = event.error?.message;
  return lineOf(text ? [{ type: "text", text }] : (event.message?.parts ?? []));
}

/** The text of some parts, or if they have none, what they hold. */
function lineOf(parts: Part[]): string {
  const texts = parts.filter((part) => part.type === "text" && /\S/.test(part.text));
  const shown = (texts.length > 0 ? texts : parts).slice(0, source.parts);
  const lines = shown.map((part, index) => {
    const line = clip(describe(part).trimStart(), source.length).replace(/\s+/g, " ").trim();
    return index < shown.length - 1 ? clip(line, maxLeadingLength) : line;
  });
  return clip(lines.join(" ").trim(), maxLength);
}

function describe(part: Part): string {
  if (part.type !== "tool-call") return renderPart(part);
  return `${part.name} ${part.unparsed ?? stringifyJson(part.arguments)}`;
}
