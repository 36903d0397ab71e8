import { createHash } from "node:crypto";
import { AppendOnly, type Part, type TaskEvent } from "@proto/core";
import { toContent } from "../to-wire.js";
import type { Bottle, Header } from "../wire/bottle.js";
import { names } from "../wire/extensions.js";

/**
 * A task's text as one stream that only grows. Where text is taken back, a notice says so, and
 * `Restart` has the offset after that. It follows from the log, so its offsets are the same anywhere.
 */
export class TextStream {
  unsent = "";
  /** The event that last added to it. */
  seq = 0;
  readonly #output = new AppendOnly();
  #length = 0;
  #restart = 0;
  /** Of the text since `#restart`, which may be too much to keep. */
  #hash = createHash("sha256");
  /** The artifact that gave the latest text, or `""` for the reply itself. */
  #source?: string;

  add(logged: TaskEvent): void {
    const { notice, event } = this.#output.next(withTextOnly(logged));
    if (notice && this.#length > this.#restart) {
      this.#append(`\n\n${notice}\n\n`, logged.seq);
      this.#restart = this.#length;
      this.#hash = createHash("sha256");
      this.#source = undefined;
    }
    if (event?.type !== "text" && event?.type !== "artifact") return;
    const source = event.type === "text" ? "" : `artifact ${event.artifact.id}`;
    const text = event.type === "text" ? event.text : joined(event.artifact.parts);
    if (!text) return;
    this.#append(source === (this.#source ?? source) ? text : `\n${text}`, event.seq);
    this.#source = source;
  }

  /** What is unsent, as the fields of a bottle. */
  take(): Partial<Bottle> {
    const { headers, body } = toContent([{ type: "text", text: this.unsent }]);
    headers.push([names.offset, `${this.#length - this.unsent.length}`]);
    if (this.#restart) headers.push([names.restart, `${this.#restart}`]);
    this.unsent = "";
    return { cc: ["partial"], headers, body };
  }

  /** Says that a result begins with the stream's text, if it does. */
  headersOf(result: string): Header[] {
    if (this.#length === 0) return [];
    const opening = result.slice(0, this.#length - this.#restart);
    if (!createHash("sha256").update(opening, "utf16le").digest().equals(this.#hash.digest()))
      return [];
    return [
      this.#restart ? [names.restart, `${this.#restart}`] : [names.streamed, `${this.#length}`],
    ];
  }

  #append(text: string, seq: number): void {
    this.unsent += text;
    this.seq = seq;
    this.#length += text.length;
    this.#hash.update(text, "utf16le");
  }
}

const joined = (parts: Part[]) =>
  parts.map((part) => (part.type === "text" ? part.text : "")).join("");

/** Files and data go with the result alone, so to replace one takes nothing back. */
function withTextOnly(event: TaskEvent): TaskEvent {
  if (event.type !== "artifact") return event;
  const parts = event.artifact.parts.filter(({ type }) => type === "text");
  return { ...event, artifact: { ...event.artifact, parts } };
}
