import { budget } from "../budget.js";
import { AppendOnly } from "../kit/append-only.js";
import { renderPart } from "../message.js";
import { OrderedResult } from "../ordered-result.js";
import { renderEvent } from "../output.js";
import { resultTypes, type TaskEvent } from "../tasks.js";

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

const wholeTypes = new Set<TaskEvent["type"]>(resultTypes);

/** For a caller who gets the reply whole, and so only the text that holds at its end. */
export class WholeText implements ReplyText {
  #result = new OrderedResult();
  /** The latest pieces from one source, which take far less room as one event. */
  #run?: { first: TaskEvent; text: string };

  add(event: TaskEvent): Piece[] {
    if (!wholeTypes.has(event.type)) return [];
    const isMore = event.type === "text" || (event.type === "artifact" && event.append);
    if (this.#run && (!isMore || sourceOf(event) !== sourceOf(this.#run.first))) this.#endRun();
    if (this.#run) this.#run.text += renderEvent(event);
    else if (isMore) this.#run = { first: event, text: renderEvent(event) };
    else this.#result.add(withText(event, renderEvent(event)));
    budget().checkSize(this.#result.keptBytes() + (this.#run?.text.length ?? 0), "The reply");
    return [];
  }

  flush(): Piece[] {
    this.#endRun();
    const sections = this.#result.sections();
    this.#result = new OrderedResult();
    return sections
      .map(({ parts }) => parts.map(renderPart).join("\n"))
      .filter((text) => text !== "")
      .map((text, index) => ({ text, isApart: index > 0 }));
  }

  #endRun(): void {
    if (this.#run) this.#result.add(withText(this.#run.first, this.#run.text));
    this.#run = undefined;
  }
}

/** Data and files are written as text here, and so take their place as text does. */
function withText(event: TaskEvent, text: string): TaskEvent {
  if (event.type === "text") return { ...event, text };
  if (event.type !== "artifact") return event;
  return { ...event, artifact: { id: event.artifact.id, parts: [{ type: "text", text }] } };
}
