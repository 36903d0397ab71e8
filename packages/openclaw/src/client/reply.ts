import type { OutputEvent } from "@proto/core";
import { stableId } from "@proto/wire";

/** Stands for the text that has been passed on, in few enough bytes to store with each piece. */
export type Shown = { length: number; digest: string };

/** Of a reply past 500,000 characters OpenClaw keeps only that many, less half a surrogate pair. */
const fullLength = 499_999;

/**
 * Turns snapshots of a reply into the pieces that are new, whichever snapshots were missed. Each
 * holds the text before the tool calls too, so one that differs means that text was taken back.
 */
export class Reply {
  /** The last snapshot. In a resumed run only `shown` is known at first. */
  text = "";
  shown: Shown;

  constructor(shown: Shown = { length: 0, digest: stableId("") }) {
    this.shown = shown;
  }

  isContinuedBy(snapshot: string): boolean {
    return stableId(snapshot.slice(0, this.shown.length)) === this.shown.digest;
  }

  /** A shorter snapshot is only late, or trimmed, unless OpenClaw has marked it as a replacement. */
  advance(snapshot: string, isReplacement = false): OutputEvent[] {
    const isShorter = this.text.startsWith(snapshot);
    if (isShorter && !(isReplacement && this.text.slice(snapshot.length).trim())) return [];
    const rest = this.#restOf(snapshot);
    const text = rest ?? snapshot;
    this.text = snapshot;
    this.shown = { length: snapshot.length, digest: stableId(snapshot) };
    const events: OutputEvent[] = rest === undefined ? [{ type: "restart" }] : [];
    if (text) events.push({ type: "text", text });
    return events;
  }

  #restOf(snapshot: string): string | undefined {
    if (this.isContinuedBy(snapshot)) return snapshot.slice(this.shown.length);
    if (snapshot.length < fullLength) return undefined;
    const start = this.text.indexOf(snapshot.slice(0, fullLength / 2));
    return start < 0 ? `\n\n${snapshot}` : snapshot.slice(this.text.length - start);
  }
}
