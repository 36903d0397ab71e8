import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { TaskEvent } from "@proto/core";
import {
  type Change,
  type PageQuery,
  parkedUntil,
  type StoredTask,
  type TaskStore,
} from "@proto/tasks";
import type { ContractCase } from "./contract.js";
import { scriptedData } from "./scripted.js";

const text = (seq: number): TaskEvent => ({ type: "text", text: `${seq}\u0000🎉`, seq, at: 1 });

function fresh(id: string, fields: Partial<StoredTask> = {}): Change {
  const task: StoredTask = {
    id,
    caller: "ann",
    agent: "coder",
    conversationId: "c",
    messageId: id,
    state: "working",
    seq: 1,
    createdAt: 1,
    updatedAt: 1,
    owner: "node",
    attempt: 1,
    dispatched: true,
    attended: true,
    identity: { id: "ann" },
    ...fields,
  };
  return { task, events: [text(1)] };
}

const keptFor = (ms: number) => ({ ms, notBefore: 0 });
const insert = (store: TaskStore, change: Change) => store.insert(change.task, () => change);

/** The ids of the orphans that are offered within a few seconds, once there are `count` of them. */
async function orphans(
  store: TaskStore,
  count: number,
  adopt = async (_task: StoredTask) => false,
) {
  const offered = new Set<string>();
  for (let tries = 0; tries === 0 || (offered.size < count && tries < 200); tries++) {
    if (tries > 0) await sleep(50);
    await store.offerOrphans((task) => offered.add(task.id) && adopt(task));
  }
  return [...offered].sort().join("");
}

const step = (task: StoredTask): Change => ({
  task: { ...task, seq: task.seq + 1 },
  events: [text(task.seq + 1)],
});
const ids = (tasks: StoredTask[]) => tasks.map(({ id }) => id).join("");

const cases: Record<string, (store: TaskStore) => Promise<void>> = {
  "gives back what was stored, with every digit": async (store) => {
    const change = fresh("a", { handle: scriptedData });
    await insert(store, change);
    assert.deepEqual(await store.get("a"), change.task);
    assert.deepEqual(await store.events("a", 0, 10), change.events);
    assert.equal(await store.get("b"), undefined);
  },

  "a repeated message is the same task, for the same caller and agent only": async (store) => {
    const repeats = [{}, {}, { caller: "bob" }, { agent: "other" }];
    const stored = await Promise.all(
      repeats.map((fields, n) => insert(store, fresh(`${n}`, { messageId: "m", ...fields }))),
    );
    assert.match(ids(stored), /^(00|11)23$/);
    const again = { caller: "bob", agent: "coder", messageId: "m" };
    assert.equal((await store.insert(again, () => assert.fail("decided"))).id, "2");
    assert.deepEqual(await store.events(stored[0]?.id === "0" ? "1" : "0", 0, 10), []);
  },

  "keys that differ in any character are different keys": async (store) => {
    const keys = ["k", "k\u0000a", "k\u0000b", "k\u00010000a", "k\ud800", "k\ud801", "k\ufffd"];
    const records = store.records("one");
    for (const [n, key] of keys.entries()) {
      await insert(store, fresh(`m${n}`, { messageId: key }));
      await insert(store, fresh(`c${n}`, { caller: key, conversationId: key, messageId: "m" }));
      await store.saveConversation(
        { caller: "ann", agent: "coder", id: key },
        { state: n, owner: "x" },
      );
      await records.put(key, n);
    }
    for (const [n, key] of keys.entries()) {
      assert.equal((await insert(store, fresh("new", { messageId: key }))).id, `m${n}`);
      assert.equal(ids(await store.list({ caller: key, limit: 10 })), `c${n}`);
      assert.equal(ids(await store.list({ conversationId: key, limit: 10 })), `c${n}`);
      assert.equal(
        (await store.conversation({ caller: "ann", agent: "coder", id: key }))?.state,
        n,
      );
    }
    assert.deepEqual((await records.list("k")).map(([key]) => key).sort(), [...keys].sort());
  },

  "turns that arrive at the same time each see those before, of their own conversation": async (
    store,
  ) => {
    await insert(store, fresh("x", { state: "completed", owner: undefined }));
    await insert(store, fresh("y", { caller: "bob" }));
    await insert(store, fresh("z", { agent: "other" }));
    await store.saveConversation(
      { caller: "ann", agent: "coder", id: "c" },
      { state: 1, owner: "home" },
    );
    const turns = await Promise.all(
      [..."abcdefgh"].map((id) =>
        store.insert(fresh(id).task, ({ first, last, owner }) =>
          fresh(id, { previous: last?.id, handle: [first?.id ?? null, owner ?? null] }),
        ),
      ),
    );
    const order: StoredTask[] = [];
    for (const _ of turns)
      order.push(...turns.filter(({ previous }) => previous === order.at(-1)?.id));
    assert.equal(new Set(order).size, 8);
    assert.equal(order.length, 8);
    assert.deepEqual(
      [order[0]?.handle, order[7]?.handle],
      [
        [null, "home"],
        [order[0]?.id, "home"],
      ],
    );
    await assert.rejects(
      store.insert(fresh("i").task, () => assert.fail("refused")),
      /refused/,
    );
    assert.equal(await store.get("i"), undefined);
  },

  "updates at the same time each see the one before": async (store) => {
    await insert(store, fresh("a"));
    await Promise.all(Array.from({ length: 50 }, () => store.update("a", step)));
    assert.equal((await store.get("a"))?.seq, 51);
    assert.deepEqual(await store.events("a", 48, 2), [text(49), text(50)]);
  },

  "an update that throws or declines writes nothing, and spoils no other": async (store) => {
    await insert(store, fresh("a"));
    const refused = store.update("a", () => assert.fail("refused"));
    const declined = store.update("a", () => undefined);
    const written = store.update("a", step);
    await assert.rejects(refused, /refused/);
    assert.deepEqual([(await declined)?.seq, (await written)?.seq], [1, 2]);
    assert.equal(await store.update("missing", step), undefined);
  },

  "lists newest first, by filter and by page": async (store) => {
    await insert(store, fresh("a", { updatedAt: 3 }));
    await insert(store, fresh("b", { updatedAt: 2, state: "completed" }));
    await insert(store, fresh("c", { updatedAt: 2, conversationId: "d" }));
    await insert(store, fresh("d", { updatedAt: 1, caller: "bob", agent: "other" }));
    const list = async (query: object) => ids(await store.list({ limit: 10, ...query }));
    assert.equal(await list({}), "acbd");
    assert.equal(await list({ limit: 2, after: { updatedAt: 2, id: "c" } }), "bd");
    assert.equal(await list({ caller: "ann", limit: 2 }), "ac");
    assert.equal(await list({ agent: "other" }), "d");
    assert.equal(await list({ state: "completed" }), "b");
    assert.equal(await list({ conversationId: "d" }), "c");
    assert.equal(await list({ updatedSince: 2 }), "acb");
    assert.equal(await list({ updatedBefore: 3 }), "cbd");
    assert.equal(await list({ updatedSince: 2, updatedBefore: 3 }), "cb");
    assert.equal(await list({ updatedBefore: 3, after: { updatedAt: 2, id: "c" } }), "bd");
    assert.equal(await list({ updatedBefore: 2, after: { updatedAt: 2, id: "c" } }), "d");
    const oldest = (query: object) => list({ order: "oldest", ...query });
    assert.equal(await oldest({}), "dbca");
    assert.equal(await oldest({ limit: 2 }), "db");
    assert.equal(await oldest({ state: "working", caller: "ann", limit: 1 }), "c");
    assert.equal(await oldest({ after: { updatedAt: 2, id: "b" } }), "ca");
    assert.equal(await oldest({ updatedSince: 2, after: { updatedAt: 2, id: "b" } }), "ca");
    assert.equal(await oldest({ updatedSince: 3, after: { updatedAt: 2, id: "b" } }), "a");
    assert.equal(await list({ caller: "ann", agent: "coder", state: "working" }), "ac");
    await store.update("d", (task) => ({
      task: { ...task, state: "failed", updatedAt: 4 },
      events: [],
    }));
    assert.deepEqual([await list({}), await list({ state: "failed" })], ["dacb", "d"]);
    const filters = [
      {},
      { limit: 3 },
      { caller: "ann", updatedSince: 3 },
      { conversationId: "none" },
      { updatedBefore: 3 },
    ];
    const counts = filters.map((filter) => store.count({ limit: 10, ...filter }));
    assert.deepEqual(await Promise.all(counts), [4, 3, 1, 0, 2]);
  },

  "keeps conversations apart by caller and agent": async (store) => {
    const key = { caller: "ann", agent: "coder", id: "c" };
    await store.saveConversation(key, { state: 1, owner: "x" });
    await store.saveConversation(key, { state: scriptedData, owner: "y" });
    assert.deepEqual(await store.conversation(key), { state: scriptedData, owner: "y" });
    assert.equal(await store.conversation({ ...key, caller: "bob" }), undefined);
    assert.equal(await store.conversation({ ...key, agent: "other" }), undefined);
  },

  "keeps records by namespace, and lists them by prefix": async (store) => {
    const records = store.records("one");
    for (const key of ["a%/2", "a%/1", "ab/1", "gone"]) await records.put(key, { key });
    await records.delete("gone");
    assert.deepEqual(
      (await records.list("a%")).map(([key]) => key),
      ["a%/1", "a%/2"],
    );
    assert.deepEqual(
      [await records.get("ab/1"), await records.get("gone")],
      [{ key: "ab/1" }, undefined],
    );
    assert.deepEqual(await store.records("two").list(), []);
  },

  "scans records of any number and size, by prefix": async (store) => {
    const records = store.records("one");
    const keys = ["a", "a\u0000", ...Array.from({ length: 300 }, (_, n) => `a${n}`)];
    await Promise.all([...keys, "b"].map((key, n) => records.put(key, "x".repeat(n * 10))));
    const scanned = new Map<string, unknown>();
    for await (const [key, value] of records.scan("a")) {
      assert.ok(!scanned.has(key));
      scanned.set(key, value);
    }
    assert.deepEqual(scanned, new Map(await records.list("a")));
    assert.equal(scanned.size, keys.length);
  },

  "a task is offered as an orphan while its owner has no lease": async (store) => {
    await store.renewLease("brief", 1);
    await sleep(20);
    assert.deepEqual(await store.renewLease("node", 60_000), ["node"]);
    await insert(store, fresh("a"));
    await insert(store, fresh("b", { state: "failed", owner: undefined }));
    await insert(store, fresh("c", { owner: "unknown" }));
    await insert(store, fresh("d", { state: "cancelled", owner: "brief" }));
    assert.deepEqual(await store.owned("node"), ["a"]);
    assert.equal(await orphans(store, 2), "cd");

    const take = async ({ id }: StoredTask) => {
      if (id !== "c") throw new Error("The store hiccuped.");
      await store.update(id, (task) => ({ task: { ...task, owner: "other" }, events: [] }));
      return true;
    };
    await store.renewLease("other", 60_000);
    assert.equal(await orphans(store, 2, take), "cd");
    assert.deepEqual(await store.renewLease("node", 0), ["other"]);
    assert.equal(await orphans(store, 2), "ad");
    await store.renewLease("other", 0);
    assert.equal(await orphans(store, 3), "acd");
  },

  "a parked task is offered once it is due, and passed over until then": async (store) => {
    const inAnHour = parkedUntil(Date.now() + 3_600_000);
    await insert(store, fresh("a", { owner: parkedUntil(Date.now() - 1000) }));
    await insert(store, fresh("b", { owner: inAnHour, state: "input-required" }));
    await insert(store, fresh("c", { owner: parkedUntil(Number.POSITIVE_INFINITY) }));
    await insert(store, fresh("d", { owner: "zzz" }));
    assert.equal(await orphans(store, 2), "ad");
    assert.equal((await store.get("b"))?.owner, inAnHour);

    const parkUntil = (id: string, time: number) =>
      store.update(id, (task) => ({ task: { ...task, owner: parkedUntil(time) }, events: [] }));
    await parkUntil("a", Date.now() + 3_600_000);
    await parkUntil("b", 0);
    await parkUntil("c", Date.now() + 100);
    assert.equal(await orphans(store, 3), "bcd");
  },

  "gives pages of a log by type and by size, and says what follows": async (store) => {
    const tool = (seq: number): TaskEvent => ({
      type: "tool",
      activity: { id: "t", title: "x".repeat(100_000) },
      seq,
      at: 1,
    });
    const { task } = fresh("a", { seq: 6 });
    const events = [text(1), tool(2), text(3), tool(4), tool(5), text(6)];
    await insert(store, { task, events });
    const page = async (query: Partial<PageQuery>) => {
      const found = await store.page("a", { after: 0, limit: 9, maxBytes: 150_000, ...query });
      const next = found.nextBytes && (found.nextBytes > 100_000 ? "large" : "small");
      return `${found.events.map(({ seq }) => seq).join("")} ${next}`;
    };
    assert.equal(await page({}), "123 large");
    assert.equal(await page({ after: 1, maxBytes: 1000 }), " large");
    assert.equal(await page({ after: 4 }), "56 undefined");
    assert.equal(await page({ types: ["text", "end"] }), "136 undefined");
    assert.equal(await page({ types: ["text"], limit: 2 }), "13 small");
    assert.equal(await page({ types: ["tool", "text"], after: 2, upTo: 4 }), "34 undefined");
    const whole = await store.page("a", { after: 0, limit: 9, maxBytes: 1e6 });
    assert.deepEqual(whole.events, events);

    const tools = await store.measure("a", { after: 2, types: ["tool"] });
    assert.equal(Math.round(tools / 100_000), 2);
    assert.ok((await store.measure("a", { after: 0, upTo: 1 })) < 1000);
    assert.equal(await store.latest("a", { upTo: 6, types: ["tool", "end"] }), 5);
    assert.equal(await store.latest("a", { upTo: 5, types: ["text"] }), 3);
    assert.equal(await store.latest("a", { upTo: 6, types: ["end"] }), 0);
  },

  "adds a change only to the revision that it was made for": async (store) => {
    const key = { caller: "ann", agent: "coder", id: "c" };
    const amend = (after: string, revision: string) =>
      store.amendConversation(key, { after, revision, owner: "y", change: [revision] });
    assert.equal(await amend("1", "2"), false);
    await store.saveConversation(key, { state: "base", owner: "x", revision: "1" });
    assert.deepEqual([await amend("1", "2"), await amend("1", "3")], [true, false]);
    await amend("2", "4");
    const amended = { state: "base", owner: "y", revision: "4", changes: [["2"], ["4"]] };
    assert.deepEqual(await store.conversation(key), amended);
    const whole = { state: "anew", owner: "x", revision: "5" };
    await store.saveConversation(key, whole);
    assert.deepEqual(await store.conversation(key), whole);
  },

  "of several that add one record at once, one does": async (store) => {
    const added = await Promise.all([0, 1, 2].map((n) => store.records("one").add("k", n)));
    assert.equal(added.filter(Boolean).length, 1);
    assert.equal(await store.records("one").get("k"), added.indexOf(true));
  },

  "prunes expired tasks whole, and what no task with an owner may need": async (store) => {
    const key = { caller: "ann", agent: "coder", id: "c" };
    const prune = async (now: number) => {
      while (await store.prune(now));
      const others = [await store.conversation(key), await store.records("one").get("k")];
      return [ids(await store.list({ limit: 500 })), ...others.map(Boolean)];
    };
    const ended = { state: "completed", owner: undefined, retention: keptFor(2) } as const;
    await Promise.all(
      Array.from({ length: 300 }, (_, n) =>
        insert(store, fresh(`${n}`, { ...ended, conversationId: `${n}` })),
      ),
    );
    await insert(store, fresh("new", { ...ended, updatedAt: 5 }));
    await insert(store, fresh("open", { retention: keptFor(2) }));
    await store.saveConversation(key, { state: 1, owner: "x", expiresAt: 20 });
    await store.records("one", { expiry: () => 20 }).put("k", 1);
    assert.deepEqual(await prune(5), ["newopen", true, true]);
    assert.deepEqual(await store.events("0", 0, 10), []);
    assert.equal((await insert(store, fresh("again", { ...ended, messageId: "0" }))).id, "again");

    assert.deepEqual(await prune(30), ["open", true, true]);
    await store.update("open", (task) => ({ task: { ...task, ...ended }, events: [] }));
    assert.deepEqual(await prune(10), ["", true, true]);
    assert.deepEqual(await prune(30), ["", false, false]);
  },

  "keeps each thing for as long as any writer promised": async (store) => {
    const key = { caller: "ann", agent: "coder", id: "c" };
    const ended = { state: "completed", owner: undefined } as const;
    await store.saveConversation(key, { state: 1, owner: "x", expiresAt: 10 });
    await insert(store, fresh("long", { ...ended, retention: keptFor(1000) }));
    await insert(store, fresh("short", { ...ended, retention: keptFor(10) }));
    await insert(store, fresh("late", { ...ended, retention: { ms: 10, notBefore: 900 } }));
    await store.saveConversation(key, { state: 2, owner: "x", expiresAt: 10 });
    for (const until of [1000, 10]) await store.records("one", { expiry: () => until }).put("k", 1);
    while (await store.prune(500, { before: Date.now() + 1000, serves: () => true }));
    assert.equal(ids(await store.list({ limit: 9 })), "longlate");
    assert.deepEqual(await store.conversation(key), { state: 2, owner: "x" });
    assert.equal(await store.records("one").get("k"), 1);
  },

  "prunes what has no expiry only for those who serve its agent": async (store) => {
    const prune = async (before: number, served: string) => {
      while (await store.prune(Date.now(), { before, serves: (agent) => agent === served }));
      return [ids(await store.list({ limit: 9 })), await store.records("one").get("k")];
    };
    const ended = { state: "completed", owner: undefined } as const;
    await insert(store, fresh("a", ended));
    await insert(store, fresh("b", { ...ended, agent: "other" }));
    await store.records("one").put("k", 1);
    const later = Date.now() + 60_000;
    assert.deepEqual(await prune(1, "coder"), ["ba", 1]);
    assert.deepEqual(await prune(later, "coder"), ["b", 1]);
    assert.deepEqual(await prune(later, "other"), ["", undefined]);
  },

  "tells watchers of a new task's owner, and of an event once it can be read": async (store) => {
    const hint = (wanted: number) =>
      new Promise<[string | undefined, TaskEvent[]]>((resolve) => {
        store.watch({
          wanted: () => [],
          async changed(id, seq, owner) {
            if (seq === wanted) resolve([owner, await store.events(id, seq - 1, 1)]);
          },
        });
      });
    const first = hint(1);
    const second = hint(2);
    await insert(store, fresh("a"));
    assert.deepEqual(await first, ["node", [text(1)]]);
    await store.update("a", step);
    assert.deepEqual((await second)[1], [text(2)]);
  },
};

/** The tests that every task store passes. `open` gives a new, empty store each time. */
export function storeContract(open: () => TaskStore | Promise<TaskStore>): ContractCase[] {
  return Object.entries(cases).map(([name, check]) => ({
    name,
    async run() {
      const store = await open();
      await check(store).finally(() => store.close());
    },
  }));
}
