import { setMaxListeners } from "node:events";
import { isDeepStrictEqual } from "node:util";
import {
  abortable,
  type Context,
  createContext,
  ProtoError,
  type ToolsetChange,
  type Warning,
} from "@proto/core";
import { hasCode } from "../../errors.js";
import { mcpPeer } from "../connection/answer.js";
import type { Link } from "../connection/connection.js";
import type { Seat } from "../isolation.js";
import type { Links } from "../pool.js";
import { ListCache, type Listed } from "./cache.js";
import { Silences } from "./timeouts.js";

/** Just under the time for which a list of all backends waits, so that the next one knows. */
const overdueMs = 9500;
/** What a server that has been silent gets, to show that it no longer is. */
const graceMs = 500;

/** Something to read from a server that changes nothing there: a list, or its description. */
export interface Look<Value> {
  method: string;
  /** The list whose changes outdate it. */
  list?: "tools" | "resources" | "prompts";
  read(link: Link, context: Context): Promise<Value>;
}

export interface LooksOptions {
  name: string;
  links: Links;
  spawns: boolean;
  all: Look<unknown>[];
  use<T>(seat: Seat, context: Context, work: (link: Link) => Promise<T>): Promise<T>;
}

/** A look that is under way. It outlasts those who wait for it, to find out when the server is back. */
interface Reading {
  listed: Promise<Listed<unknown>>;
  edition: number;
  /** Aborts when it is no longer worth waiting for. */
  late: AbortSignal;
  /** Somebody has gone on without it. */
  wasMissed?: boolean;
}

/**
 * Answers lists without starting a child for each who asks, and without waiting again for a server
 * that has been silent. A party that has a link of its own gets that link's lists.
 */
export class Looks {
  readonly #options: LooksOptions;
  readonly #cache = new ListCache();
  readonly #silences = new Silences();
  readonly #readings = new Map<string, Reading>();
  /** How many tool calls have ended, by setup. */
  readonly #calls = new Map<string, number>();
  /** The methods of the looks that each link has answered. */
  readonly #answered = new WeakMap<Link, Set<string>>();

  constructor(options: LooksOptions) {
    this.#options = options;
  }

  async read<Value>(look: Look<Value>, source: Seat, context: Context): Promise<Value> {
    context.signal.throwIfAborted();
    const isRunning = this.#options.links.peek(source) !== undefined;
    const { value, warnings } =
      this.#cache.fresh(source, look.method, this.#edition(look, source), isRunning) ??
      (await this.#await(look, source, context));
    for (const warning of warnings) context.warn(warning);
    return value as Value;
  }

  /** What one child says of its lists may hold for all that were started like it. */
  outdated(seat: Seat, change?: ToolsetChange): void {
    const { links, all } = this.#options;
    const spare = seat.use === "spare" ? seat : seat.spare;
    // One that is running speaks for itself.
    if (!spare || !this.#isCached(spare) || (spare !== seat && links.peek(spare))) return;
    for (const look of all) {
      if (change?.type === "list" && change.list !== look.list) continue;
      this.#readings.delete(keyOf(spare, look));
      const before = this.#cache.expire(spare, look.method);
      if (before && change && spare !== seat) this.#compare(look, spare, before).catch(() => {});
    }
  }

  /** A tool may have made a resource that all such children have, and few servers announce that. */
  called({ setup }: Seat): void {
    this.#calls.set(setup, (this.#calls.get(setup) ?? 0) + 1);
  }

  close(): void {
    this.#cache.clear();
    this.#silences.clear();
  }

  /** Tells those who have no child of a change, unless it was the other party's alone. */
  async #compare(look: Look<unknown>, spare: Seat, before: Listed<unknown>): Promise<void> {
    const { watchers } = this.#options.links;
    if (!look.list || !watchers.any(spare)) return;
    const { value } = await this.#begin(look, spare, createContext()).listed;
    if (!isDeepStrictEqual(value, before.value)) {
      watchers.tell(spare, { type: "list", list: look.list });
    }
  }

  async #await(look: Look<unknown>, source: Seat, context: Context): Promise<Listed<unknown>> {
    const isSuspect = this.#isSuspect(source, look.method);
    const current = this.#readings.get(keyOf(source, look));
    // A party's call may have changed its lists since another reading began.
    const canJoin =
      isSuspect || (this.#isCached(source) && current?.edition === this.#edition(look, source));
    const reading = (canJoin && current) || this.#begin(look, source, context);
    // An MCP client at this server's own endpoint has nothing else to go on with.
    const isAlone = mcpPeer(context) !== undefined && !context.conversation;
    const isHurried = context.deadline !== undefined || (isSuspect && !isAlone);
    const listed = isHurried ? abortable(reading.listed, reading.late) : reading.listed;
    try {
      return await abortable(listed, context.signal);
    } catch (error) {
      if (hasCode(error, "timeout")) reading.wasMissed = true;
      throw error;
    }
  }

  #begin(look: Look<unknown>, source: Seat, given: Context): Reading {
    const { name, links, use } = this.#options;
    const { method } = look;
    const key = keyOf(source, look);
    const edition = this.#edition(look, source);
    const warnings: Warning[] = [];
    const context = createContext({
      ...(this.#isCached(source) ? { trace: given.trace } : given),
      signal: undefined,
      warn: (warning) => warnings.push(warning),
    });
    const late = new AbortController();
    setMaxListeners(0, late.signal);
    const giveUp = () => late.abort(new ProtoError("timeout", `"${name}" is not answering.`));
    const overdue = () => {
      this.#silences.overdue(source, method);
      giveUp();
    };
    const timers = [setTimeout(overdue, overdueMs).unref()];
    if (this.#isSuspect(source, method)) timers.push(setTimeout(giveUp, graceMs).unref());

    const read = async () => {
      try {
        const value = await use(source, context, async (link) => {
          const value = await look.read(link, context);
          this.#answered.set(link, (this.#answered.get(link) ?? new Set()).add(method));
          return value;
        });
        const listed = { value, warnings };
        if (this.#isCached(source) && this.#readings.get(key) === reading) {
          this.#cache.set(source, method, edition, listed);
        }
        this.#silences.answered(source, method);
        if (reading.wasMissed) links.watchers.listsChanged(source);
        return listed;
      } finally {
        for (const timer of timers) clearTimeout(timer);
        if (this.#readings.get(key) === reading) this.#readings.delete(key);
      }
    };
    const reading: Reading = { listed: read(), edition, late: late.signal };
    reading.listed.catch(() => {});
    this.#readings.set(key, reading);
    return reading;
  }

  /** A party's new child is taken to be as silent as those like it, until it has answered. */
  #isSuspect(source: Seat, method: string): boolean {
    if (this.#silences.has(source, method)) return true;
    if (!source.spare || !this.#silences.has(source.spare, method)) return false;
    const link = this.#options.links.peek(source);
    return !link || !this.#answered.get(link)?.has(method);
  }

  #edition({ list }: Look<unknown>, { setup }: Seat): number {
    return list === "resources" ? (this.#calls.get(setup) ?? 0) : 0;
  }

  #isCached({ use }: Seat): boolean {
    return use === "spare" && this.#options.spawns;
  }
}

function keyOf({ key }: Seat, { method }: Look<unknown>): string {
  return `${method} ${key}`;
}
