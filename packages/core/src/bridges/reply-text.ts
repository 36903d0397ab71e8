import { budget } from "../budget.js";
import { AppendOnly } from "../kit/append-only.js";
import { renderEvent } from "../output.js";
import type { TaskEvent } from "../tasks.js";

/** A piece of a reply. One that `isApart` begins a paragraph. */
export type Piece = { text: string; isApart: boolean };

/** A task's output as the text of one reply. */
interface ReplyText {
  /** What can be said now. */
  add(event: TaskEvent): Piece[];
  /** What has been held back. */
  flush(): Piece[];
}

const sourceOf = (event: TaskEvent) =>
  event.type === "artifact" ? `artifact ${event.artifact.id}` : event.type;

/** For a caller who reads along, and so has to be told when text is void. */
export class StreamedText implements ReplyText {
  readonly #output = new AppendOnly().continues();
  #source?: string;

  add(given: TaskEvent): Piece[] {
    const { notice, event } = this.#output.next(given);
    const pieces = notice ? [{ text: `${notice}\n\n`, isApart: true }] : [];
    const text = event && renderEvent(event);
    if (!text) return pieces;
    const source = sourceOf(event);
    const isApart = source !== (this.#source ?? source);
    this.#source = source;
    return [...pieces, { text, isApart }];
  }

  flush(): Piece[] {
    return [];
  }
}

/** For a caller who gets the reply whole, and so only the text that holds at its end. */
export class WholeText implements ReplyText {
  /** Runs of text from one source, in order. */
  readonly #runs = new Set<{ source: string; text: string }>();
  readonly #bySource = new Map<string, { source: string; text: string }[]>();
  #last?: { source: string; text: string };
  #length = 0;

  add(event: TaskEvent): Piece[] {
    const source = sourceOf(event);
    if (event.type === "restart") this.flush();
    else if (event.type === "artifact" && !event.append) this.#drop(source);
    const text = renderEvent(event);
    if (!text) return [];
    if (this.#last?.source !== source) {
      this.#last = { source, text: "" };
      this.#runs.add(this.#last);
      if (!this.#bySource.get(source)?.push(this.#last)) this.#bySource.set(source, [this.#last]);
    }
    this.#last.text += text;
    this.#length += text.length;
    budget().checkSize(this.#length, "The reply");
    return [];
  }

  flush(): Piece[] {
    const runs = [...this.#runs];
    for (const source of this.#bySource.keys()) this.#drop(source);
    return runs.map(({ source, text }, index) => ({
      text,
      isApart: source !== (runs[index - 1]?.source ?? source),
    }));
  }

  #drop(source: string): void {
    for (const run of this.#bySource.get(source) ?? []) {
      this.#runs.delete(run);
      this.#length -= run.text.length;
    }
    this.#bySource.delete(source);
    if (this.#last?.source === source) this.#last = undefined;
  }
}
