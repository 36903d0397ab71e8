import type { Caller } from "../context.js";
import { ProtoError } from "../errors.js";
import type { Records, Task, Tasks } from "../tasks.js";
import { digest } from "./history.js";

/** Where a reply left its caller in a conversation. */
export type Bookmark = {
  /** The conversation's latest task. */
  task: string;
  /** The last of its events that the caller was given. */
  seen: number;
  /** The reply ended before the task did, and not at a question that is the caller's to answer. */
  isLeft?: boolean;
  /** The id of the question that the reply ended with. No other is answered from here. */
  question?: string;
  /** Only the request that takes this goes on from here. A named conversation has none. */
  ticket?: string;
  /** For a named conversation: the ticket of its latest reply's id, which a turn by name uses up. */
  replyTicket?: string;
  /** The hash of the history up to here. */
  hash?: string;
};

/** What a bookmark is found by: a reply's id, a conversation's name, or the hash of a history. */
export type Label = ["reply" | "name" | "history", string];

/** Why a history continues nothing: two conversations have had it, or one that cannot go on by it. */
type DeadEnd = "ambiguous" | "closed";

/** One caller's bookmarks in its conversations with one agent. */
export class Bookmarks {
  readonly #tasks: Tasks;
  readonly #records: Records;
  readonly #agent: string;
  readonly #caller: Caller;

  constructor(tasks: Tasks, agent: string, caller: Caller) {
    this.#tasks = tasks;
    this.#records = tasks.records("bookmarks", caller.id);
    this.#agent = agent;
    this.#caller = caller;
  }

  keyOf(label: Label): Promise<string> {
    return digest(this.#caller.id, this.#agent, label);
  }

  async get(label: Label): Promise<Bookmark | DeadEnd | undefined> {
    return (await this.#records.get(await this.keyOf(label))) as Bookmark | undefined;
  }

  async put(label: Label, bookmark: Bookmark): Promise<void> {
    await this.#records.put(await this.keyOf(label), bookmark);
  }

  /** Once two conversations have had a history, it stands for neither: either could send it again. */
  async putByHistory(hash: string, bookmark: Bookmark | "closed"): Promise<void> {
    const label: Label = ["history", hash];
    const key = await this.keyOf(label);
    if (await this.#records.add(key, bookmark)) return;
    const other = await this.get(label);
    const isSame =
      typeof other === "object" && bookmark !== "closed" && other.ticket === bookmark.ticket;
    if (!isSame) await this.#records.put(key, "ambiguous");
  }

  /** Whether another conversation had this history, and is no longer waiting there for an answer. */
  async isSpent(hash: string, ticket: string): Promise<boolean> {
    const other = await this.get(["history", hash]);
    if (typeof other === "string") return true;
    if (!other || other.ticket === ticket) return false;
    const question = (await this.taskOf(other))?.question;
    return !question || question.id !== other.question;
  }

  /** Nothing, if it has expired. */
  async taskOf({ task }: Pick<Bookmark, "task">): Promise<Task | undefined> {
    try {
      return await this.#tasks.get(task, this.#caller);
    } catch (error) {
      if (ProtoError.from(error).code !== "not_found") throw error;
      return undefined;
    }
  }

  async isTaken({ ticket }: Bookmark): Promise<boolean> {
    return ticket !== undefined && (await this.#records.get(`taken ${ticket}`)) !== undefined;
  }

  /** Of all requests that try, on any node, one succeeds. */
  async take(ticket: string | undefined): Promise<boolean> {
    return ticket === undefined || this.#records.add(`taken ${ticket}`, true);
  }

  async giveBack(ticket: string | undefined): Promise<void> {
    if (ticket !== undefined) await this.#records.delete(`taken ${ticket}`);
  }
}
