import type { Answer, Artifact, TaskEvent } from "@proto/core";
import { FileJoiner } from "./file-joiner.js";
import { extensionOf } from "./files.js";

/** An event of a task's log, or several that read as one. */
export type Entry = TaskEvent & {
  /** A question that can still be answered. */
  isOpen?: boolean;
  closed?: { answer: Answer; by?: string; at: number };
  /** A tool that had not finished when its run did, or an artifact that a restart took back. */
  isVoid?: boolean;
};

type Of<Type> = Extract<TaskEvent, { type: Type }>;

const pageSize = 100;

/**
 * A task's events as a reader takes them: a text, a tool, an artifact and a question are one entry
 * each, where they began. An entry that changes is replaced, and so is its page, so whatever is
 * still the same object need not be rendered again.
 */
export class Log {
  readonly pages: Entry[][] = [];
  #read = 0;
  #size = 0;
  readonly #tools = new Map<string, number>();
  readonly #questions = new Map<string, number>();
  readonly #artifacts = new Map<string, { index: number; content: Content }>();
  #asking?: number;

  /** Takes the whole log so far, and looks only at what is new in it. */
  catchUp(events: readonly TaskEvent[]): void {
    for (const event of events.slice(this.#read)) this.#add(event);
    this.#read = events.length;
  }

  #add(event: TaskEvent): void {
    if (event.type === "text" || event.type === "thought") this.#addText(event);
    else if (event.type === "tool") this.#addTool(event);
    else if (event.type === "artifact") this.#addArtifact(event);
    else if (event.type === "question") {
      this.#stopAsking();
      this.#asking = this.#push({ ...event, isOpen: true });
      this.#questions.set(event.question.id, this.#asking);
    } else if (event.type === "answer") {
      this.#stopAsking();
      this.#change(this.#questions.get(event.questionId), { closed: event });
    } else if (event.type === "end" || event.type === "restart") this.#endRun(event);
    else if (event.type === "status" ? event.message : event.type !== "native") this.#push(event);
  }

  #addText(event: Of<"text" | "thought">): void {
    const last = this.#at(this.#size - 1);
    if (last?.type === event.type) this.#change(this.#size - 1, { text: last.text + event.text });
    else if (event.text !== "") this.#push(event);
  }

  #addTool(event: Of<"tool">): void {
    const index = this.#tools.get(event.activity.id);
    const earlier = this.#at(index);
    if (earlier?.type === "tool")
      this.#change(index, { activity: { ...earlier.activity, ...event.activity } });
    else this.#tools.set(event.activity.id, this.#push(event));
  }

  #addArtifact(event: Of<"artifact">): void {
    const earlier = this.#artifacts.get(event.artifact.id);
    const index = earlier?.index ?? this.#push(event);
    const content = earlier && event.append ? earlier.content : new Content();
    this.#artifacts.set(event.artifact.id, { index, content });
    this.#change(index, { artifact: content.add(event) });
  }

  #endRun(event: Of<"end" | "restart">): void {
    this.#stopAsking();
    for (const index of this.#tools.values()) {
      const tool = this.#at(index);
      const status = tool?.type === "tool" ? tool.activity.status : undefined;
      if (status !== "completed" && status !== "failed") this.#change(index, { isVoid: true });
    }
    if (event.type === "restart")
      for (const { index } of this.#artifacts.values()) this.#change(index, { isVoid: true });
    this.#tools.clear();
    this.#artifacts.clear();
    this.#push(event);
  }

  #stopAsking(): void {
    this.#change(this.#asking, { isOpen: false });
    this.#asking = undefined;
  }

  #at(index = -1): Entry | undefined {
    return this.pages[Math.floor(index / pageSize)]?.[index % pageSize];
  }

  #push(entry: Entry): number {
    this.#put(this.#size, entry);
    return this.#size++;
  }

  #change(index: number | undefined, fields: Partial<Entry>): void {
    if (index !== undefined) this.#put(index, { ...this.#at(index), ...fields } as Entry);
  }

  #put(index: number, entry: Entry): void {
    const number = Math.floor(index / pageSize);
    const page = [...(this.pages[number] ?? [])];
    page[index % pageSize] = entry;
    this.pages[number] = page;
  }
}

/** An artifact's content, with the chunks of each text and of each file joined as they come. */
class Content {
  readonly #parts: Artifact["parts"] = [];
  readonly #files = new FileJoiner(this.#parts);
  #name?: string;
  #description?: string;

  /** Gives the artifact so far. Its list of parts goes on changing. */
  add(event: Of<"artifact">): Artifact {
    const { id, name, description, parts } = event.artifact;
    this.#name ||= name;
    this.#description ||= description;
    const joinsNameless = event.append || extensionOf(this.#name) !== "";
    for (const part of parts) {
      const last = this.#parts.at(-1);
      if (part.type === "text" && last?.type === "text")
        this.#parts.splice(-1, 1, { ...last, text: last.text + part.text });
      else this.#files.add(part, joinsNameless);
    }
    if (event.last) this.#files.close();
    return { id, name: this.#name, description: this.#description, parts: this.#parts };
  }
}
