import type { Part } from "./message.js";
import { collectOutput, outputParts } from "./output.js";
import { ResultEvents } from "./result.js";
import type { Fold, TaskEvent } from "./tasks.js";

/** A stretch of the reply, a whole artifact, or the closing words. */
export interface Section {
  parts: Part[];
  /** It has had text. Up to a restart, such sections are only ever added after one another. */
  hasHadText: boolean;
}

/** Offsets in the reply. */
type Stretch = { start: number; end: number };

/** Whatever is not data or a file is sent as text. */
const hasText = (part: Part) =>
  part.type === "text" ? part.text !== "" : part.type !== "data" && part.type !== "file";

/**
 * What `collectOutput` makes of a log, in the order of a stream. An artifact is whole, and stays
 * where its text began. The reply is parted at those places, so that it goes on at the end.
 */
export class OrderedResult implements Fold {
  readonly #kept = new ResultEvents();
  /** Stretches of the reply, and the ids of artifacts. */
  readonly #order = new Set<Stretch | string>();
  readonly #withText = new Set<Stretch | string>();
  #stretch?: Stretch;
  #replyLength = 0;
  #mostVoided = 0;

  /** As those of `ResultEvents`. */
  get events(): TaskEvent[] {
    return this.#kept.events;
  }

  /** The most sections with text that there were before any restart. */
  get mostVoided(): number {
    return this.#mostVoided;
  }

  add(event: TaskEvent): void {
    this.#kept.add(event);
    if (event.type === "text") this.#placeText(event.text);
    else if (event.type === "artifact")
      this.#placeArtifact(event.artifact.id, event.artifact.parts);
    else if (event.type === "restart") this.#restart();
  }

  keptBytes(): number {
    return this.#kept.keptBytes();
  }

  sections(): Section[] {
    const { text, artifacts, ending } = collectOutput(this.events);
    const byId = new Map(artifacts.map((artifact) => [artifact.id, [artifact]]));
    const sections = [...this.#order].map((place): Section => {
      const output =
        typeof place === "string"
          ? { text: "", artifacts: byId.get(place) ?? [] }
          : { text: text.slice(place.start, place.end), artifacts: [] };
      const parts = outputParts(output).filter((part) => part.type !== "text" || part.text !== "");
      return { parts, hasHadText: this.#withText.has(place) };
    });
    const parts = ending?.message?.parts;
    return parts ? [...sections, { parts, hasHadText: parts.some(hasText) }] : sections;
  }

  #placeText(text: string): void {
    if (text === "") return;
    if (!this.#stretch) {
      this.#stretch = { start: this.#replyLength, end: this.#replyLength };
      this.#order.add(this.#stretch);
      this.#withText.add(this.#stretch);
    }
    this.#replyLength += text.length;
    this.#stretch.end = this.#replyLength;
  }

  #placeArtifact(id: string, parts: Part[]): void {
    if (!this.#withText.has(id) && parts.some(hasText)) {
      this.#withText.add(id);
      this.#order.delete(id);
      this.#stretch = undefined;
    }
    this.#order.add(id);
  }

  #restart(): void {
    this.#mostVoided = Math.max(this.#mostVoided, this.#withText.size);
    this.#order.clear();
    this.#withText.clear();
    this.#stretch = undefined;
    this.#replyLength = 0;
  }
}
