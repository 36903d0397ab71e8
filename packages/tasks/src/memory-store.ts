import { setImmediate as nextTurn } from "node:timers/promises";
import {
  FairTable,
  isFinished,
  type Json,
  ProtoError,
  type Release,
  type TaskEvent,
} from "@proto/core";
import { budget, outOfMemory, Shares, weigh } from "@proto/core/internal";
import { expiryOf } from "./expiry.js";
import { createMemoryCallLog } from "./memory-call-log.js";
import { isOfTypes, pageOf } from "./page.js";
import { isParked, parkedUntil } from "./parking.js";
import type {
  Arrival,
  Change,
  ConversationKey,
  ConversationTurns,
  ConversationWrite,
  StoredConversation,
  StoredTask,
  StoreQuery,
  StoreWithCalls,
  Watcher,
} from "./store.js";

type Entry = { task: StoredTask; log: TaskEvent[]; bytes: number; releases?: Release[] };
type Dated<Value> = { value: Value; bytes: number; at: number; expiresAt?: number };

/** A message or an ending of this size is always taken, so that a task in a full store can still end. */
const smallBytes = 4096;
/** What a task takes beside its events. */
const taskBytes = 4096;
/** Each that is taken has a run at once, so they are offered no faster than they can be counted. */
const orphanBatch = 100;

/**
 * A store that lasts as long as the process. So that it cannot grow without end, it keeps `capacity`
 * finished tasks and as many conversations and call records, or fewer if they are large. Past that, the caller with the
 * most loses its oldest.
 */
export function createMemoryStore({
  capacity = 10_000,
}: {
  capacity?: number;
} = {}): StoreWithCalls {
  const { heapBytes } = budget();
  /** Each entry takes at least an even part of the bytes, which bounds their number too. */
  const table = <Value extends { bytes: number }>(
    what: string,
    { count, bytes, drop }: { count: number; bytes: number; drop?(value: Value): void },
  ) => {
    const part = Math.ceil(bytes / count);
    const sizeOf = (value: Value) => Math.min(Math.max(value.bytes, part), part * count);
    return new FairTable<Value>({ what, capacity: part * count, sizeOf, drop });
  };

  const byMessage = new Map<string, string>();
  /** The tasks that have an owner, in order. They cannot be forgotten, so past their room they fail. */
  const owned = new Map<string, Entry>();
  const ownedBytes = new Shares(heapBytes / 5);
  /** Parked tasks take no place on any node, so only this bounds them. It leaves them room to end. */
  const parkedBytes = new Shares(heapBytes / 10);
  const settled = table<Entry>("finished tasks", {
    count: capacity,
    bytes: heapBytes / 5,
    drop: ({ task }) => byMessage.delete(messageKey(task)),
  });
  const conversations = table<Dated<StoredConversation>>("conversations", {
    count: capacity,
    bytes: heapBytes / 8,
  });
  const namespaces = new Map<string, FairTable<Dated<Json>>>();
  const calls = createMemoryCallLog(capacity);
  const leases = new Map<string, number>();
  const watchers = new Set<Watcher>();

  const isAlive = (node = "") => (leases.get(node) ?? 0) > performance.now();
  const find = (id: string) => owned.get(id) ?? settled.peek(id);
  const logOf = (id: string) => find(id)?.log ?? [];
  const ownedTasks = () => Array.from(owned.values(), ({ task }) => task);
  const settledTasks = () => Array.from(settled.entries(), ([, { task }]) => task);

  const write = ({ task, events }: Change) => {
    const earlier = find(task.id);
    const entry = earlier ?? { task, log: [], bytes: 0 };
    const party = { caller: task.caller };
    const added = weigh(events);
    if (!earlier && !parkedBytes.hasRoom(party, taskBytes)) throw tooManyWaiting();
    const isOutput = events.some(({ type }) => type !== "end" && type !== "message");
    if ((isOutput || added > smallBytes) && !ownedBytes.hasRoom(party, added))
      throw earlier ? noRoomForOutput() : outOfMemory();
    entry.task = task;
    entry.bytes += added;
    for (const event of events) entry.log.push(event);
    for (const release of entry.releases ?? []) release();
    entry.releases = undefined;
    if (task.owner === undefined) {
      settled.add(task.id, task.caller, entry);
      owned.delete(task.id);
    } else {
      entry.releases = [ownedBytes.force(party, entry.bytes)];
      if (isParked(task)) entry.releases.push(parkedBytes.force(party, entry.bytes + taskBytes));
      owned.set(task.id, entry);
    }
    queueMicrotask(() => {
      for (const watcher of watchers)
        watcher.changed(task.id, task.seq, earlier ? undefined : task.owner);
    });
    return task;
  };

  const keep = (key: ConversationKey, value: StoredConversation, bytes: number, until?: number) => {
    const name = conversationKey(key);
    conversations.add(name, key.caller, dated(value, bytes, until, conversations.peek(name)));
  };

  const turnsOf = ({ caller, agent, conversationId: id }: Arrival): ConversationTurns => {
    if (id === undefined) return {};
    const turns = ownedTasks().filter(
      (task) =>
        task.conversationId === id &&
        task.caller === caller &&
        task.agent === agent &&
        !isFinished(task.state),
    );
    const owner = conversations.peek(conversationKey({ caller, agent, id }))?.value.owner;
    return { first: turns[0], last: turns.at(-1), owner };
  };

  const list = ({ limit, after, order, ...wanted }: StoreQuery) => {
    const { updatedSince = 0, updatedBefore = Number.POSITIVE_INFINITY } = wanted;
    const compare = order === "oldest" ? oldestFirst : newestFirst;
    const keys = ["caller", "agent", "conversationId", "state"] as const;
    return [...ownedTasks(), ...settledTasks()]
      .filter((task) => keys.every((key) => (wanted[key] ?? task[key]) === task[key]))
      .filter(({ updatedAt }) => updatedAt >= updatedSince && updatedAt < updatedBefore)
      .filter((task) => !after || compare(after, task) < 0)
      .sort(compare)
      .slice(0, limit);
  };

  return {
    calls,
    async insert(arrival, decide) {
      const existing = find(byMessage.get(messageKey(arrival)) ?? "");
      if (existing) return existing.task;
      const task = write(decide(turnsOf(arrival)));
      byMessage.set(messageKey(arrival), task.id);
      const key = { caller: task.caller, agent: task.agent, id: task.conversationId };
      const used = conversations.peek(conversationKey(key));
      if (used) keep(key, used.value, used.bytes, expiryOf(task));
      return task;
    },
    async update(id, decide) {
      const task = find(id)?.task;
      const change = task && decide(task);
      return change ? write(change) : task;
    },
    get: async (id) => find(id)?.task,
    list: async (query) => list(query),
    count: async (filter) => list(filter).length,
    events: async (id, after, limit) => logOf(id).slice(after, after + limit),
    page: async (id, query) => pageOf(logOf(id), query),
    measure: async (id, { after, upTo, types }) =>
      weigh(
        logOf(id)
          .slice(after, upTo)
          .filter((event) => isOfTypes(event, types)),
      ),
    latest: async (id, { upTo, types }) =>
      logOf(id).findLast((event) => event.seq <= upTo && isOfTypes(event, types))?.seq ?? 0,
    conversation: async (key) => conversations.peek(conversationKey(key))?.value,
    async saveConversation(key, { state, ...write }) {
      keep(key, { state, ...writtenBy(write) }, weigh(state), write.expiresAt);
    },
    async amendConversation(key, { after, change, ...write }) {
      const { value, bytes = 0 } = conversations.peek(conversationKey(key)) ?? {};
      if (value?.revision !== after) return false;
      const changes = [...(value.changes ?? []), change];
      keep(key, { ...value, ...writtenBy(write), changes }, bytes + weigh(change), write.expiresAt);
      return true;
    },
    records(namespace, { expiry, caller = "" } = {}) {
      const values =
        namespaces.get(namespace) ??
        table<Dated<Json>>("records", {
          count: Math.max(10 * capacity, 100_000),
          bytes: heapBytes / 10,
        });
      namespaces.set(namespace, values);
      const put = (key: string, value: Json) =>
        values.add(key, caller, dated(value, weigh(value), expiry?.(), values.peek(key)));
      return {
        get: async (key) => values.peek(key)?.value,
        put: async (key, value) => put(key, value),
        async add(key, value) {
          if (values.peek(key)) return false;
          put(key, value);
          return true;
        },
        delete: async (key) => values.delete(key),
        list: async (prefix = "") =>
          [...values.entries()]
            .filter(([key]) => key.startsWith(prefix))
            .sort(([a], [b]) => (a < b ? -1 : 1))
            .map(([key, { value }]) => [key, value]),
        async *scan(prefix) {
          yield* await this.list(prefix);
        },
      };
    },
    async renewLease(node, ms) {
      leases.set(node, performance.now() + ms);
      return [...leases.keys()].filter(isAlive);
    },
    owned: async (node) => ownedTasks().flatMap(({ id, owner }) => (owner === node ? id : [])),
    async offerOrphans(adopt) {
      const due = parkedUntil(Date.now());
      const orphans = ownedTasks().filter(({ owner = "" }) => owner <= due && !isAlive(owner));
      for (let start = 0; start < orphans.length; start += orphanBatch) {
        if (start > 0) await nextTurn();
        await Promise.allSettled(orphans.slice(start, start + orphanBatch).map(adopt));
      }
    },
    async prune(now, { before, serves } = { before: 0, serves: () => false }) {
      calls.prune(now);
      let undatedBefore = before;
      for (const task of settledTasks()) {
        const expiresAt = expiryOf(task);
        const isDue =
          expiresAt === undefined ? task.updatedAt < before && serves(task.agent) : expiresAt < now;
        if (isDue) {
          settled.delete(task.id);
          byMessage.delete(messageKey(task));
        } else if (expiresAt === undefined) undatedBefore = 0;
      }
      const needed = ownedTasks().reduce((time, task) => Math.min(time, task.createdAt), Infinity);
      for (const values of [conversations, ...namespaces.values()]) {
        for (const [key, { at, expiresAt }] of values.entries()) {
          const isDue = expiresAt === undefined ? at < undatedBefore : expiresAt < now;
          if (isDue && at < needed) values.delete(key);
        }
      }
      return false;
    },
    watch(watcher) {
      watchers.add(watcher);
      return () => watchers.delete(watcher);
    },
    async close() {},
  };
}

function messageKey({ caller, agent, messageId }: Arrival): string {
  return JSON.stringify([caller, agent, messageId]);
}

function conversationKey({ caller, agent, id }: ConversationKey): string {
  return JSON.stringify([caller, agent, id]);
}

function writtenBy({ owner, revision }: ConversationWrite): Omit<StoredConversation, "state"> {
  return revision === undefined ? { owner } : { owner, revision };
}

function dated<Value>(value: Value, bytes: number, until?: number, earlier?: Dated<Value>) {
  const expiresAt =
    until === undefined ? earlier?.expiresAt : Math.max(until, earlier?.expiresAt ?? 0);
  return { value, bytes, at: Date.now(), expiresAt };
}

function noRoomForOutput(): ProtoError {
  const message =
    "The task's output is more than a store in memory has room for. Use a store on disk, such as SQLite.";
  return new ProtoError("too_large", message);
}

function tooManyWaiting(): ProtoError {
  const message =
    "More tasks are waiting than a store in memory has room for. Use a store on disk, such as SQLite.";
  return new ProtoError("rate_limited", message, { retryAfterMs: 5000 });
}

type Position = Pick<StoredTask, "updatedAt" | "id">;

function newestFirst(a: Position, b: Position): number {
  return b.updatedAt - a.updatedAt || Number(a.id < b.id) - Number(a.id > b.id);
}

function oldestFirst(a: Position, b: Position): number {
  return newestFirst(b, a);
}
