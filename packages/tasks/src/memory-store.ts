import { isFinished, type Json, type TaskEvent } from "@proto/core";
import type {
  Arrival,
  Change,
  ConversationKey,
  Standing,
  StoredConversation,
  StoredTask,
  StoreQuery,
  TaskStore,
  Watcher,
} from "./store.js";

/**
 * A store that lasts as long as the process. So that it cannot grow without end, it forgets the
 * oldest finished tasks, and the conversations least recently written, past `capacity` of each.
 */
export function createMemoryStore({ capacity = 10_000 }: { capacity?: number } = {}): TaskStore {
  const tasks = new Map<string, { task: StoredTask; log: TaskEvent[] }>();
  const byMessage = new Map<string, string>();
  /** The tasks that have an owner, and those that have none any more, each in order. */
  const owned = new Map<string, StoredTask>();
  const settled = new Map<string, StoredTask>();
  const conversations = new Map<string, Dated<StoredConversation>>();
  const namespaces = new Map<string, Map<string, Dated<Json>>>();
  const leases = new Map<string, number>();
  const watchers = new Set<Watcher>();

  const messageKey = ({ caller, agent, messageId }: Arrival) =>
    JSON.stringify([caller, agent, messageId]);
  const conversationKey = ({ caller, agent, id }: ConversationKey) =>
    JSON.stringify([caller, agent, id]);
  const isAlive = (node = "") => (leases.get(node) ?? 0) > Date.now();

  /** A Map finds its first entry by stepping over all that were deleted, so a hundredth goes at once. */
  const excess = <Value>(map: Map<string, Value>) => {
    const oldest: [string, Value][] = [];
    if (map.size <= capacity) return oldest;
    for (const entry of map) if (oldest.push(entry) > capacity / 100) break;
    return oldest;
  };

  const forget = (task: StoredTask) => {
    for (const map of [tasks, settled]) map.delete(task.id);
    byMessage.delete(messageKey(task));
  };

  const write = ({ task, events }: Change) => {
    const earlier = tasks.get(task.id);
    const log = earlier?.log ?? [];
    for (const event of events) log.push(event);
    tasks.set(task.id, { task, log });
    if (task.owner === undefined) owned.delete(task.id);
    (task.owner === undefined ? settled : owned).set(task.id, task);
    for (const [, oldest] of excess(settled)) forget(oldest);
    queueMicrotask(() => {
      for (const watcher of watchers)
        watcher.changed(task.id, task.seq, earlier ? undefined : task.owner);
    });
    return task;
  };

  const saveConversation = (key: ConversationKey, value: StoredConversation) => {
    const name = conversationKey(key);
    conversations.delete(name);
    conversations.set(name, { value, at: Date.now() });
    for (const [oldest] of excess(conversations)) conversations.delete(oldest);
  };

  const standingOf = ({ caller, agent, conversationId: id }: Arrival): Standing => {
    if (id === undefined) return {};
    const conversation = conversations.get(conversationKey({ caller, agent, id }))?.value;
    if (conversation) saveConversation({ caller, agent, id }, conversation);
    const turns = [...owned.values()].filter(
      (task) =>
        task.conversationId === id &&
        task.caller === caller &&
        task.agent === agent &&
        !isFinished(task.state),
    );
    return { first: turns[0], last: turns.at(-1), owner: conversation?.owner };
  };

  const list = ({ limit, after, updatedSince = 0, ...wanted }: StoreQuery) => {
    const keys = ["caller", "agent", "conversationId", "state"] as const;
    return [...owned.values(), ...settled.values()]
      .filter((task) => keys.every((key) => (wanted[key] ?? task[key]) === task[key]))
      .filter((task) => task.updatedAt >= updatedSince && (!after || newestFirst(after, task) < 0))
      .sort(newestFirst)
      .slice(0, limit);
  };

  return {
    async insert(arrival, decide) {
      const existing = tasks.get(byMessage.get(messageKey(arrival)) ?? "");
      if (existing) return existing.task;
      const change = decide(standingOf(arrival));
      byMessage.set(messageKey(arrival), change.task.id);
      return write(change);
    },
    async update(id, decide) {
      const task = tasks.get(id)?.task;
      const change = task && decide(task);
      return change ? write(change) : task;
    },
    get: async (id) => tasks.get(id)?.task,
    list: async (query) => list(query),
    count: async (filter) => list(filter).length,
    events: async (id, after, limit) => tasks.get(id)?.log.slice(after, after + limit) ?? [],
    conversation: async (key) => conversations.get(conversationKey(key))?.value,
    saveConversation: async (key, conversation) => saveConversation(key, conversation),
    records(namespace) {
      const values = namespaces.get(namespace) ?? new Map<string, Dated<Json>>();
      namespaces.set(namespace, values);
      return {
        get: async (key) => values.get(key)?.value,
        put: async (key, value) => void values.set(key, { value, at: Date.now() }),
        delete: async (key) => void values.delete(key),
        list: async (prefix = "") =>
          [...values]
            .filter(([key]) => key.startsWith(prefix))
            .sort(([a], [b]) => (a < b ? -1 : 1))
            .map(([key, { value }]) => [key, value]),
      };
    },
    async renewLease(node, ms) {
      leases.set(node, Date.now() + ms);
      return [...leases.keys()].filter(isAlive);
    },
    owned: async (node) =>
      [...owned.values()].flatMap(({ id, owner }) => (owner === node ? id : [])),
    async offerOrphans(adopt) {
      await Promise.allSettled(
        [...owned.values()].filter(({ owner }) => !isAlive(owner)).map(adopt),
      );
    },
    async prune(before) {
      for (const task of settled.values()) if (task.updatedAt < before) forget(task);
      const unusedSince = [...owned.values()].reduce(
        (time, task) => Math.min(time, task.createdAt),
        before,
      );
      for (const map of [conversations, ...namespaces.values()])
        for (const [key, { at }] of map) if (at < unusedSince) map.delete(key);
      return false;
    },
    watch(watcher) {
      watchers.add(watcher);
      return () => watchers.delete(watcher);
    },
    async close() {},
  };
}

type Dated<Value> = { value: Value; at: number };

type Position = Pick<StoredTask, "updatedAt" | "id">;

function newestFirst(a: Position, b: Position): number {
  return b.updatedAt - a.updatedAt || Number(a.id < b.id) - Number(a.id > b.id);
}
