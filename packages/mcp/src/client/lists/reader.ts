import { setMaxListeners } from "node:events";
import { isDeepStrictEqual } from "node:util";
import {
  abortable,
  type Context,
  createContext,
  hasCode,
  ProtoError,
  type ToolsetChange,
  type Warning,
} from "@proto/core";
import { host, unref, weigh } from "@proto/core/internal";
import { ListCache } from "../../list-cache.js";
import type { Scope } from "../isolation.js";
import type { Pool } from "../pool.js";
import { mcpPeer } from "../requester.js";
import { type Listing, listings } from "./listings.js";
import { ListTimeouts } from "./timeouts.js";

/** Just under the time for which a list of all backends waits, so that the next one knows. */
const overdueMs = 9500;
/** What an unresponsive server gets, to show that it has recovered. */
const graceMs = 500;
/** Not every change is announced, so a list expires: later, if reading it again takes a new process. */
const freshMs = { running: 5000, stopped: 60_000 };

interface Listed {
  value: unknown;
  /** About the items that were left out. */
  warnings: Warning[];
  /** A list of an earlier generation is out of date. */
  generation: number;
}

/** A read that is under way. It outlasts those who wait for it, to find out when the server is back. */
interface PendingRead {
  listed: Promise<Listed>;
  generation: number;
  /** Aborts when it is no longer worth waiting for. */
  late: AbortSignal;
  /** Somebody has gone on without it, and is to hear of a change when it arrives. */
  wasMissed?: boolean;
}

/**
 * Answers lists without starting a child for each who asks, and without waiting twice for a server
 * that does not answer. Only the lists of spare children are cached: a requester that has a
 * connection of its own may have changed that server's lists.
 */
export class ListReader {
  readonly #name: string;
  readonly #pool: Pool;
  readonly #spawns: boolean;
  readonly #cache = new ListCache<Listed>(24 * 60 * 60 * 1000, weigh);
  readonly #timeouts = new ListTimeouts();
  readonly #pending = new Map<string, PendingRead>();
  /** How many tool calls have ended, by profile. It is the generation of the lists of resources. */
  readonly #toolCalls = new Map<string, number>();

  constructor(name: string, pool: Pool, spawns: boolean) {
    this.#name = name;
    this.#pool = pool;
    this.#spawns = spawns;
  }

  async read<Value>(listing: Listing<Value>, source: Scope, context: Context): Promise<Value> {
    context.signal.throwIfAborted();
    const maxAgeMs = this.#pool.peek(source) ? freshMs.running : freshMs.stopped;
    const cached = this.#cache.fresh(keyOf(source, listing), maxAgeMs);
    const isCurrent = cached?.generation === this.#generation(listing, source);
    const { value, warnings } =
      isCurrent && !context.isCheck ? cached : await this.#wait(listing, source, context);
    for (const warning of warnings) context.warn(warning);
    return value as Value;
  }

  /** What one child says of its lists may hold for all that were started like it. */
  outdated(scope: Scope, change?: ToolsetChange): void {
    const spare = scope.kind === "spare" ? scope : scope.spare;
    // A spare child that is running reports its own changes.
    if (!spare || !this.#spawns || (spare !== scope && this.#pool.peek(spare))) return;
    for (const listing of Object.values<Listing<unknown>>(listings)) {
      if (change?.type === "list" && change.list !== listing.list) continue;
      this.#pending.delete(keyOf(spare, listing));
      this.#cache.expire(keyOf(spare, listing));
      const before = this.#cache.get(keyOf(spare, listing));
      if (before && change && spare !== scope)
        this.#compare(listing, spare, before).catch(() => {});
    }
  }

  /** A tool may have made a resource that all such children have, and few servers announce that. */
  toolCalled({ profile }: Scope): void {
    this.#toolCalls.set(profile, (this.#toolCalls.get(profile) ?? 0) + 1);
  }

  close(): void {
    this.#cache.clear();
    this.#timeouts.clear();
  }

  /** Announces a change to those who have no child, unless it was only in the child that reported it. */
  async #compare(listing: Listing<unknown>, spare: Scope, before: Listed): Promise<void> {
    const { watchers } = this.#pool;
    const { list } = listing;
    if (!list || !watchers.any(spare)) return;
    const { value } = await this.#begin(listing, spare, createContext()).listed;
    if (!isDeepStrictEqual(value, before.value)) watchers.tell(spare, { type: "list", list });
  }

  async #wait(listing: Listing<unknown>, source: Scope, context: Context): Promise<Listed> {
    const isUnresponsive = this.#isUnresponsive(source, listing.method);
    const current = this.#pending.get(keyOf(source, listing));
    // A requester's call may have changed its lists since another read began.
    const isCurrent =
      this.#isCached(source) && current?.generation === this.#generation(listing, source);
    const read =
      ((isUnresponsive || isCurrent) && current) || this.#begin(listing, source, context);
    // An MCP client at this server's own endpoint has nothing else to go on with.
    const needsThisServer = mcpPeer(context) !== undefined && !context.conversation;
    const isHurried = context.deadline !== undefined || (isUnresponsive && !needsThisServer);
    const leave = host.stay();
    try {
      return await abortable(
        isHurried ? abortable(read.listed, read.late) : read.listed,
        context.signal,
      );
    } catch (error) {
      if (hasCode(error, "timeout")) read.wasMissed = true;
      throw error;
    } finally {
      leave();
    }
  }

  #begin(listing: Listing<unknown>, source: Scope, given: Context): PendingRead {
    const { method } = listing;
    const key = keyOf(source, listing);
    const generation = this.#generation(listing, source);
    const warnings: Warning[] = [];
    const context = createContext({
      // A list that others will be given is read on nobody's behalf.
      ...(this.#isCached(source) ? { trace: given.trace, isCheck: given.isCheck } : given),
      signal: undefined,
      warn: (warning) => warnings.push(warning),
    });
    const late = new AbortController();
    setMaxListeners(0, late.signal);
    const giveUp = () => late.abort(new ProtoError("timeout", `"${this.#name}" is not answering.`));
    const overdue = () => {
      this.#timeouts.overdue(source, method);
      giveUp();
    };
    const timers = [unref(setTimeout(overdue, overdueMs))];
    if (this.#isUnresponsive(source, method)) timers.push(unref(setTimeout(giveUp, graceMs)));

    const run = async () => {
      try {
        const value = await this.#pool.use(source, context, (one) => listing.read(one, context));
        const listed = { value, warnings, generation };
        const isLatest = this.#pending.get(key) === read;
        if (isLatest && this.#isCached(source)) this.#cache.set(key, source.owner, listed);
        this.#timeouts.answered(source, method);
        if (read.wasMissed) this.#pool.watchers.listsChanged(source);
        return listed;
      } finally {
        for (const timer of timers) clearTimeout(timer);
        if (this.#pending.get(key) === read) this.#pending.delete(key);
      }
    };
    const read: PendingRead = { listed: run(), generation, late: late.signal };
    read.listed.catch(() => {});
    host.stayFor(read.listed, () => this.#pending.get(key) === read && this.#pending.delete(key));
    this.#pending.set(key, read);
    return read;
  }

  /** A requester's new child is taken to be as unresponsive as its spare, until it has answered. */
  #isUnresponsive(source: Scope, method: string): boolean {
    if (this.#timeouts.isExpected(source, method)) return true;
    if (!source.spare || !this.#timeouts.isExpected(source.spare, method)) return false;
    return !this.#pool.peek(source)?.listed.has(method);
  }

  #generation({ list }: Listing<unknown>, { profile }: Scope): number {
    return list === "resources" ? (this.#toolCalls.get(profile) ?? 0) : 0;
  }

  #isCached({ kind }: Scope): boolean {
    return kind === "spare" && this.#spawns;
  }
}

function keyOf({ key }: Scope, { method }: Listing<unknown>): string {
  return `${method} ${key}`;
}
