import {
  abortable,
  type ConnectionState,
  type Context,
  InFlight,
  ProtoError,
  type Release,
} from "@proto/core";
import { leavesRoom, restartTimer } from "@proto/core/internal";
import { type Candidate, firstToGo } from "./eviction.js";
import { Places } from "./places.js";
import { Restarts } from "./restarts.js";

export interface PoolOptions<Member> {
  /** The backend's, for messages. */
  name: string;
  /** How many members there may be, counting those that are stopping. */
  max: number;
  /** A member that no call has used for this long is stopped. Default: none is. */
  idleMs?: number;
  /** Ends a member, and resolves when it has gone. There is a `reason` if the pool is closing. */
  stop(member: Member, reason?: ProtoError): Promise<void>;
  /** Whether its handshake is over. Default: it has none. */
  isReady?(member: Member): boolean;
  /** Whether stopping it would lose something. It is then stopped only when its place is needed. */
  holdsState?(member: Member): boolean;
  /** Whether its user seems to have left. It then makes room before its party's other members. */
  isAbandoned?(member: Member): boolean;
  /**
   * Idle members count against their party's share too. Past it, a new one stops the party's longest
   * idle, so that others find a free place. Default: an idle member stays until the pool is full.
   */
  sharesIdle?: boolean;
  /** A call past its party's share fails as `rate_limited`. Default: it waits. */
  refusesWhenFull?: boolean;
  /** A crash puts off only the next start with the same key. Default: every start of its users. */
  backsOffByKey?: boolean;
}

/** Which member a call wants. */
export interface PoolRequest {
  /** Calls with the same key share a member. */
  key: string;
  /** Whose share of the pool it takes, and who is held back if it crashes. Default: the caller's id. */
  party?: string;
  /** Members with the same setup start alike, so one that cannot start holds back the others. */
  setup?: string;
  /** Starts at once, whatever has failed before. For a member that costs little to try. */
  skipsBackoff?: boolean;
  /** No caller has asked for it. It then backs off after a missing login too, which a call does not. */
  isBackground?: boolean;
}

/** A call's right to use the member with one key. That is not stopped for idleness until `release`. */
export interface Lease<Member> {
  /** Gives the member, after calling `start` if there is none. A promise only if it has to wait. */
  open(start: () => Member): Member | Promise<Member>;
  /** The member has done real work, so earlier failures no longer put off a start. */
  recovered(): void;
  release: Release;
}

/** What the pool needs of a call's context. */
export type PoolCall = Pick<Context, "caller" | "signal" | "progress" | "queued" | "isCheck">;

/** One call's use of a member. */
interface Use extends Required<PoolRequest> {
  call: PoolCall;
  /** Gives back its place, once it has one. */
  leave?: Release;
}

interface Entry<Member> {
  member: Member;
  key: string;
  setup: string;
  /** The party that started it, unless others have used it too. */
  owner?: string;
  uses: InFlight<Use>;
  startedAt: number;
  idleSince: number;
  idleTimer?: NodeJS.Timeout;
  hasCrashed?: boolean;
  /** Resolves when it has gone. It is there from when the member is told to stop. */
  gone?: Promise<void>;
  onGone?(): void;
}

/**
 * A backend's processes, or its connections: the pool's members. There are no more than `max`, and no
 * caller can keep them all busy. One that crashes at work puts off the next start for those who were
 * using it, since a message of theirs may be the cause. One that cannot start puts off everyone's.
 */
export class ProcessPool<Member> {
  readonly #options: PoolOptions<Member>;
  readonly #places: Places;
  /** Every member that has not gone. One that is stopping still takes a place. */
  readonly #entries = new Map<Member, Entry<Member>>();
  /** The members that calls can be given. */
  readonly #byKey = new Map<string, Entry<Member>>();
  readonly #failedStarts = new Restarts();
  readonly #crashes = new Restarts();
  /** Calls that wait for some member to go or to fall idle. */
  readonly #waiting = new Set<() => void>();
  /** The keys that have no member because the pool is full. */
  readonly #wanted = new Set<string>();
  readonly #closing = new AbortController();
  /** A member has crashed, and none has been started or has served a call since. */
  #hasFailed = false;

  constructor(options: PoolOptions<Member>) {
    this.#options = options;
    this.#places = new Places(options.max);
  }

  /** For `createConnection`. */
  get state(): Exclude<ConnectionState, "closed"> {
    for (const entry of this.#byKey.values()) if (this.#isReady(entry)) return "connected";
    if (this.#byKey.size > 0) return "connecting";
    return this.#hasFailed ? "failed" : "idle";
  }

  /** Does not count as a use. */
  peek(key: string): Member | undefined {
    return this.#byKey.get(key)?.member;
  }

  /** Those that calls can be given. */
  members(): Member[] {
    return Array.from(this.#byKey.values(), ({ member }) => member);
  }

  /** Gives a running member to another party, under a key that has no member. Its calls go along. */
  rename(member: Member, key: string, party: string): void {
    const entry = this.#entries.get(member);
    if (!entry || entry.gone) return;
    this.#byKey.delete(entry.key);
    entry.key = key;
    entry.owner = party;
    for (const use of entry.uses.values()) {
      const { leave } = use;
      use.key = key;
      use.leave = this.#places.force(key, use.party);
      leave?.();
    }
    this.#list(entry);
    this.#noteIfIdle(key);
  }

  /** Keeps the member with this key in use between calls. Gives nothing if `party` has its share. */
  hold(key: string, party: string): Release | undefined {
    const leave = this.#places.tryTake(key, party);
    if (!leave) return undefined;
    return () => {
      leave();
      this.#noteIfIdle(key);
    };
  }

  /**
   * Takes a place for a call, and waits out any back-off. Gives a promise only if it has to wait. Behind
   * a long back-off that rejects, with a time to retry.
   */
  reserve(request: PoolRequest, call: PoolCall): Lease<Member> | Promise<Lease<Member>> {
    this.#throwIfOver(call);
    const { name, max } = this.#options;
    const { key, party = call.caller.id, setup = "" } = request;
    const { skipsBackoff = false, isBackground = false } = request;
    const use: Use = { key, party, setup, skipsBackoff, isBackground, call, leave: undefined };
    const leave = this.#places.tryTake(key, party);
    if (leave && !this.#isHeldBack(use)) return this.#lease(use, leave);

    if (!leave && this.#options.refusesWhenFull) {
      const message = `This caller has its share of the ${max} connections to "${name}".`;
      throw new ProtoError("rate_limited", message);
    }
    if (!leave) call.progress({ message: `Waiting for one of the ${max} processes of "${name}".` });
    return this.#queued(call, async (signal) => {
      const lease = this.#lease(use, leave ?? (await this.#places.wait(key, party, signal)));
      try {
        if (this.#isHeldBack(use)) {
          await this.#failedStarts.wait(setup, isBackground, signal);
          await this.#crashes.wait(this.#blamed(use), isBackground, signal);
        }
        return lease;
      } catch (error) {
        lease.release();
        throw error;
      }
    });
  }

  /**
   * Starts a member for one call alone, once no other member `blocks` it. It takes up its caller's
   * share until it has been removed and has gone.
   */
  async start(
    call: PoolCall,
    start: () => Member,
    blocks?: (other: Member) => boolean,
  ): Promise<Member> {
    const lease = await this.reserve({ key: crypto.randomUUID() }, call);
    try {
      while (blocks && [...this.#entries.keys()].some(blocks)) await this.#nextChange(call);
      const member = await lease.open(start);
      const entry = this.#entries.get(member);
      if (entry) entry.onGone = lease.release;
      else lease.release();
      return member;
    } catch (error) {
      lease.release();
      throw error;
    }
  }

  /** Stops a member, or lets go of one that has died. Resolves when it has gone and its place is free. */
  async remove(member: Member): Promise<void> {
    const entry = this.#entries.get(member);
    if (!entry) return;
    if (this.#byKey.get(entry.key) === entry) this.#byKey.delete(entry.key);
    clearTimeout(entry.idleTimer);
    // `stop` is put off for a moment, since a member that closes may call `remove` again.
    entry.gone ??= Promise.resolve()
      .then(() => this.#options.stop(member, this.#closing.signal.reason))
      .finally(() => {
        this.#entries.delete(member);
        entry.onGone?.();
        this.#changed();
      });
    await entry.gone;
  }

  /**
   * Says that a member died by itself, or with `atStart`, that it failed in a way that no caller can have
   * caused. One that `hasHung` counts as failing however long it ran. Call it before `remove`.
   */
  crashed(member: Member, reason: ProtoError, { atStart = false, hasHung = false } = {}): void {
    const entry = this.#entries.get(member);
    if (!entry) return;
    const { key, setup, startedAt, uses } = entry;
    entry.hasCrashed = true;
    this.#hasFailed = true;
    // Members that were started together fail together, which counts once against everyone.
    if (atStart && !this.#failedStarts.hasFailedSince(setup, startedAt)) {
      this.#failedStarts.failed(setup, reason, 0);
      return;
    }
    const livedMs = atStart || hasHung ? 0 : performance.now() - startedAt;
    const blamed = this.#options.backsOffByKey ? [key] : uses.values().map((use) => use.party);
    for (const one of new Set(blamed)) this.#crashes.failed(one, reason, livedMs);
  }

  /** As a lease's `recovered`, for a call that used `start`. */
  recovered(call: PoolCall): void {
    this.#recovered(call.caller.id, "");
  }

  /** Refuses those who wait, and resolves when every member has gone. */
  async close(): Promise<void> {
    const message = `The connection to "${this.#options.name}" is closed.`;
    this.#closing.abort(new ProtoError("shutdown", message));
    await Promise.all([...this.#entries.keys()].map((member) => this.remove(member)));
    this.#failedStarts.close();
    this.#crashes.close();
  }

  #lease(use: Use, leave: Release): Lease<Member> {
    let used: Entry<Member> | undefined;
    let stopUsing: Release | undefined;
    use.leave = leave;
    const open: Lease<Member>["open"] = (start) => {
      this.#throwIfOver(use.call);
      const hasPlace = this.#entries.size < this.#options.max;
      used = this.#byKey.get(use.key) ?? (hasPlace ? this.#add(use, start()) : undefined);
      if (used) {
        stopUsing?.();
        stopUsing = used.uses.add(use);
        if (used.owner !== use.party) used.owner = undefined;
        return used.member;
      }
      this.#makeRoom(use.key);
      return this.#nextChange(use.call).then(() => open(start));
    };
    return {
      open,
      recovered: () => this.#recovered(this.#blamed(use), use.setup),
      release: () => {
        if (used && this.#isHealthy(used)) this.#hasFailed = false;
        used = undefined;
        stopUsing?.();
        use.leave?.();
        this.#noteIfIdle(use.key);
      },
    };
  }

  #add({ key, party, setup }: Use, member: Member): Entry<Member> {
    const now = performance.now();
    const uses = new InFlight<Use>();
    const entry = { member, key, setup, owner: party, uses, startedAt: now, idleSince: now };
    this.#entries.set(member, entry);
    this.#list(entry);
    this.#hasFailed = false;
    return entry;
  }

  /** Makes it the member that calls with its key are given. */
  #list(entry: Entry<Member>): void {
    this.#byKey.set(entry.key, entry);
    this.#wanted.delete(entry.key);
    if (this.#options.sharesIdle) this.#keepToShare(entry);
  }

  #isReady({ member }: Entry<Member>): boolean {
    return this.#options.isReady?.(member) ?? true;
  }

  #isHealthy(entry: Entry<Member>): boolean {
    return !entry.hasCrashed && !entry.gone && this.#isReady(entry);
  }

  /** Only a start is held back: a call may always join a member that is running. */
  #isHeldBack(use: Use): boolean {
    const { key, setup, skipsBackoff, isBackground } = use;
    if (skipsBackoff || use.call.isCheck || this.#byKey.has(key)) return false;
    return (
      this.#failedStarts.isDelayed(setup, isBackground) ||
      this.#crashes.isDelayed(this.#blamed(use), isBackground)
    );
  }

  #blamed({ key, party }: Use): string {
    return this.#options.backsOffByKey ? key : party;
  }

  #recovered(party: string, setup: string): void {
    this.#hasFailed = false;
    this.#failedStarts.recovered(setup);
    this.#crashes.recovered(party);
  }

  #noteIfIdle(key: string): void {
    const { idleMs, holdsState } = this.#options;
    if (this.#places.isInUse(key)) return;
    this.#wanted.delete(key);
    const entry = this.#byKey.get(key);
    if (!entry) return;
    entry.idleSince = performance.now();
    this.#changed();
    if (idleMs === undefined) return;
    const removeIfIdle = () => {
      const { member } = entry;
      if (!this.#places.isInUse(entry.key) && !holdsState?.(member)) void this.remove(member);
    };
    entry.idleTimer = restartTimer(entry.idleTimer, removeIfIdle, idleMs);
  }

  /**
   * Sees that a member is stopping for each key that waits, so that none waits for another's. With a
   * lease, a place is sure to come: in a full pool, some member is stopping or is idle.
   */
  #makeRoom(key: string): void {
    this.#wanted.add(key);
    if (this.#byKey.size + this.#wanted.size <= this.#options.max) return;
    const evicted = firstToGo(this.#idleOf([...this.#byKey.values()]));
    if (evicted) void this.remove(evicted.member);
  }

  /** Stops an idle member of the party that has just got `added`, if that takes it past its share. */
  #keepToShare(added: Entry<Member>): void {
    const others = [...this.#byKey.values()].filter(
      (entry) => entry.owner === added.owner && entry !== added,
    );
    if (leavesRoom(this.#options.max - others.length, others.length)) return;
    const evicted = firstToGo(this.#idleOf(others));
    if (evicted && !evicted.holdsState) void this.remove(evicted.member);
  }

  #idleOf(entries: Entry<Member>[]): Candidate<Member>[] {
    const { holdsState, isAbandoned } = this.#options;
    const counts = new Map<string | undefined, number>();
    for (const { owner } of entries) counts.set(owner, (counts.get(owner) ?? 0) + 1);
    return entries
      .filter(({ key }) => !this.#places.isInUse(key))
      .map(({ member, owner, idleSince }) => ({
        member,
        holdsState: holdsState?.(member) ?? false,
        owned: owner === undefined ? 0 : (counts.get(owner) ?? 0),
        isAbandoned: isAbandoned?.(member) ?? false,
        idleSince,
      }));
  }

  #throwIfOver({ signal }: PoolCall): void {
    this.#closing.signal.throwIfAborted();
    signal.throwIfAborted();
  }

  /** While it waits, a call is queued work. The wait ends if it is cancelled or the pool is closed. */
  async #queued<Value>(
    call: PoolCall,
    wait: (signal: AbortSignal) => Promise<Value>,
  ): Promise<Value> {
    const begin = call.queued?.();
    try {
      return await wait(AbortSignal.any([call.signal, this.#closing.signal]));
    } finally {
      begin?.();
    }
  }

  #nextChange(call: PoolCall): Promise<void> {
    return this.#queued(call, (signal) => {
      let wake = () => {};
      const change = new Promise<void>((resolve) => (wake = resolve));
      this.#waiting.add(wake);
      return abortable(change, signal).finally(() => this.#waiting.delete(wake));
    });
  }

  #changed(): void {
    for (const wake of this.#waiting) wake();
  }
}
