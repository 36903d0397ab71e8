import type {
  Answer,
  Caller,
  Context,
  Json,
  Peer,
  Records,
  Task,
  TaskEvent,
  TaskQuery,
} from "@proto/core";
import type { CallLog } from "./call-log.js";
import type { NodeStore } from "./node-store.js";

/** A task, with what only the engine needs. */
export type StoredTask = Task & {
  /** The id of the message that began it. With caller and agent, it is unique. */
  messageId: string;
  /**
   * The node that has work to do for it. That is so until it ends, and after a cancel, until its
   * backend has been told. A task without an owner is never written again. While a task is parked,
   * this is `parkedUntil` a time, which is no node's id.
   */
  owner?: string;
  /** Raised by each claim. A run writes only while this is still its own number. */
  attempt: number;
  /** How many writes this attempt has made, so that one whose reply was lost is not made twice. */
  writes?: number;
  /** How often it has been run again from the start. */
  reruns?: number;
  /** The turn of its conversation that was unfinished when it came, and that it waits for. */
  previous?: string;
  /** When a node that does not know its agent found it without an owner, and at which event. */
  unclaimed?: { since: number; seq: number };
  /** The backend may have been called. This is stored before it is. */
  dispatched: boolean;
  /** The protocol that it was started by. */
  protocol?: string;
  /** What its caller declared, kept if another node may be the one to dispatch it. */
  declared?: Pick<Peer, "capabilities" | "settings">;
  attended: boolean;
  approvals?: "caller" | "operator";
  identity: Caller;
  trace?: Context["trace"];
  /** What the node that made it promised: it is kept for `ms` after its end, and until `notBefore`. */
  retention?: { ms: number; notBefore: number };
  /** What the agent's `resume` takes. */
  handle?: Json;
  /** The answer to the latest question, for the owner to act on. */
  answer?: { questionId: string; answer: Answer };
  /** The key that its agent gave the latest question. */
  questionKey?: string;
  /** It is there if the agent is continued by a replay. */
  journal?: {
    /** Its entries are in the events after this one. */
    after: number;
    /** As in a `JournalNote`. */
    openStep?: string;
    /** How often it has been taken over since it last got further. */
    replays?: number;
  };
};

/** A task's next state, and the events that lead to it. */
export interface Change {
  task: StoredTask;
  events: TaskEvent[];
}

export interface ConversationKey {
  caller: string;
  agent: string;
  id: string;
}

export interface StoredConversation {
  /** What the agent asked to be kept for its next turn. */
  state: Json;
  /** The node that ran its latest turn. */
  owner: string;
  /** Names its latest write. */
  revision?: string;
  /** The `change` of each amendment since `state` was saved, in order, if there are any. */
  changes?: Json[];
}

/** What every write of a conversation sets. An expiry is only ever put off. */
export type ConversationWrite = Pick<StoredConversation, "owner" | "revision"> & {
  expiresAt?: number;
};

/** The events of a log that are after number `after`, up to `upTo`, and of one of the `types`. */
export interface LogRange {
  after: number;
  upTo?: number;
  /** A store does not know the types of events from its first format, and gives all of those. */
  types?: readonly TaskEvent["type"][];
}

export interface PageQuery extends LogRange {
  limit: number;
  /** A bound on the whole page, which is empty if its first event is larger. */
  maxBytes: number;
}

export interface Page {
  events: TaskEvent[];
  /** The size of the next event of the range, if there is one. */
  nextBytes?: number;
}

/** Which of the tasks that were stored without an expiry are to be deleted. */
export interface UndatedTasks {
  /** Those that ended before this time. */
  before: number;
  serves(agent: string): boolean;
}

/** The message that begins a task. Without a `conversationId`, its conversation is new. */
export interface Arrival {
  caller: string;
  agent: string;
  messageId: string;
  conversationId?: string;
}

/** A conversation's unfinished turns, and its node, when another turn arrives. */
export interface ConversationTurns {
  /** Of its unfinished tasks, the ones that were inserted first and last. */
  first?: StoredTask;
  last?: StoredTask;
  /** The `owner` of its `StoredConversation`. */
  owner?: string;
}

export interface StoreFilter extends Omit<TaskQuery, "cursor" | "limit"> {
  limit: number;
}

export interface StoreQuery extends StoreFilter {
  /** Only tasks that come after this one, in the `order` asked for. */
  after?: Pick<Task, "updatedAt" | "id">;
}

/**
 * Gives the next value of a tally and how long that is to be kept, or nothing to leave it as it is.
 * `now` is by the store's own clock, and `alive` has the nodes with a lease.
 */
export type Recount = (
  value: Json | undefined,
  store: { now: number; alive: string[] },
) => { value: Json; keepMs: number } | undefined;

export interface Watcher {
  /** A task's log has reached `seq`. The hint of a task that is new also names its owner. */
  changed(id: string, seq: number, owner?: string): void;
  /** The tasks that are waited for. A store whose hints can be lost polls these, and hints again. */
  wanted(): Iterable<string>;
}

/**
 * Where tasks are kept. A store knows nothing of their life cycle: it makes each write atomic, and
 * durable before its promise resolves, and the engine does the rest. While it cannot, it rejects
 * with `unavailable`, and a write that was rejected so may still have been made. It may call a
 * `decide` more than once; if that throws, nothing is written and that is the rejection.
 */
export interface TaskStore {
  /** One node may be cut off from it while others are not, so a node that is cut off stops its runs. */
  readonly isRemote?: boolean;
  /** It is there if other processes can open the store. Gateways pass requests to each other through it. */
  readonly nodes?: NodeStore;
  /** Where a gateway records its calls. The engine has no need of it. */
  readonly calls?: CallLog;
  /**
   * Stores what `decide` returns, with no other insert into that conversation between, and counts
   * that as a use of the conversation, which then expires no sooner than the task. If the message
   * has come before, it returns that task instead.
   */
  insert(arrival: Arrival, decide: (turns: ConversationTurns) => Change): Promise<StoredTask>;
  /**
   * Reads a task, and writes what `decide` returns for it, with no other write between. Resolves to
   * the task as it then is.
   */
  update(
    id: string,
    decide: (task: StoredTask) => Change | undefined,
  ): Promise<StoredTask | undefined>;
  get(id: string): Promise<StoredTask | undefined>;
  /**
   * By `updatedAt` and then `id`, both descending unless the `order` is "oldest". Its cost does not
   * grow with what is stored.
   */
  list(query: StoreQuery): Promise<StoredTask[]>;
  /** How many `list` would give. */
  count(filter: StoreFilter): Promise<number>;
  events(id: string, after: number, limit: number): Promise<TaskEvent[]>;
  /** The first events of a range. It costs what it gives, whatever it passes over. */
  page(id: string, query: PageQuery): Promise<Page>;
  /** The bytes of the events of a range. */
  measure(id: string, range: LogRange): Promise<number>;
  /** The number of the last event up to `upTo` that is known to be of one of the `types`, or 0. */
  latest(id: string, range: Required<Omit<LogRange, "after">>): Promise<number>;
  conversation(key: ConversationKey): Promise<StoredConversation | undefined>;
  /** Replaces its state, and drops its changes. */
  saveConversation(key: ConversationKey, write: ConversationWrite & { state: Json }): Promise<void>;
  /** Adds a change to a conversation whose revision is still `after`, and says whether it was. */
  amendConversation(
    key: ConversationKey,
    write: ConversationWrite & { after: string; change: Json },
  ): Promise<boolean>;
  /** `expiry` gives the time until which a record that is written now is to be kept, at the least. */
  records(namespace: string, options?: { expiry?(): number; caller?: string }): Records;
  /**
   * Changes a value in which nodes count together, with no other write to it between. A store that
   * only one node can use has no need of it.
   */
  tally?(key: string, decide: Recount): Promise<void>;
  /**
   * Says that `node` is alive for `ms` more, by the store's own clock. With 0 it gives its tasks up.
   * Resolves to the nodes that are alive. A lease with a slash in its name takes no share of tasks.
   */
  renewLease(node: string, ms: number): Promise<string[]>;
  /** The ids of the tasks whose `owner` is `node`. */
  owned(node: string): Promise<string[]>;
  /**
   * Offers the tasks whose owner is not alive, many at a time. One that `adopt` resolves false or
   * rejects for is offered again within a few seconds, to any node that asks. Those whose owner sorts
   * after `parkedUntil(Date.now())` would be declined, and may be very many, so they are passed over.
   */
  offerOrphans(adopt: (task: StoredTask) => Promise<boolean>): Promise<void>;
  /**
   * Deletes a batch, small enough to hold up no writer, of what expired before `now`: tasks without
   * an owner, by `expiryOf`, with their events; and conversations and records, unless a task that has
   * an owner was created before their last use. Those that have no expiry go by `undated`, once no
   * such task is left. Resolves to whether there may be more.
   */
  prune(now: number, undated?: UndatedTasks): Promise<boolean>;
  /** Tells of new events, from any node, soon after they are durable. Returns a way to stop. */
  watch(watcher: Watcher): () => void;
  close(): Promise<void>;
}

/** Each of our own stores is one. */
export type StoreWithCalls = TaskStore & { readonly calls: CallLog };
