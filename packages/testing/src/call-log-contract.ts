import assert from "node:assert/strict";
import {
  type CallBatch,
  type CallLog,
  type CallQuery,
  callOutcomes,
  type DailyTotal,
  type LoggedCall,
  maxBatchCalls,
  type TaskStore,
  type TotalsQuery,
} from "@proto/tasks";
import type { ContractCase } from "./contract.js";

const never = Number.MAX_SAFE_INTEGER;
const all = { outcomes: callOutcomes, limit: 5000 };

function call(time: number, fields: Partial<LoggedCall> = {}): LoggedCall {
  return { time, caller: "ann", backend: "files", outcome: "ok", details: {}, ...fields };
}

function total(fields: Partial<DailyTotal> = {}): DailyTotal {
  const sums = { calls: 1, inputTokens: 10, outputTokens: 5, picodollars: 7, unpricedCalls: 0 };
  return { day: 1, caller: "ann", backend: "gpt", ...sums, ...fields };
}

function batch(fields: Partial<CallBatch>): CallBatch {
  const id = crypto.randomUUID();
  return { id, calls: [], expiresAt: never, totals: [], totalsExpireAt: never, ...fields };
}

async function callsByKey(log: CallLog, query: Partial<TotalsQuery>) {
  const rows = await log.totals({ by: "caller", fromDay: 0, ...query });
  return Object.fromEntries(rows.map(({ key, calls }) => [key, calls]));
}

const cases: Record<string, (log: CallLog, store: TaskStore) => Promise<void>> = {
  async "every combination of filters pages through just its calls, the latest first"(log) {
    const pick = <Value>(values: readonly Value[], n: number) => values[n % values.length] as Value;
    // Some names begin with others, and many calls have the same time.
    const calls = Array.from({ length: 210 }, (_, n) =>
      call((n * 37) % 50, {
        caller: pick(["ann", "anna"], n),
        backend: pick(["files", "files-2", "gpt"], n),
        outcome: pick(callOutcomes, n),
        tool: pick(["read", "read_all", undefined, "read", "", "read", undefined], n),
        details: { n },
      }),
    );
    await log.append(batch({ calls: calls.slice(0, 150) }));
    await log.append(batch({ calls: calls.slice(150) }));
    const latestFirst = calls.toReversed().sort((a, b) => b.time - a.time);

    const filters: Partial<CallQuery>[] = [
      { caller: "ann" },
      { backend: "files" },
      { tool: "read" },
      { outcomes: ["error", "refused"] },
      { since: 20 },
    ];
    for (let chosen = 0; chosen < 2 ** filters.length; chosen++) {
      const given = filters.filter((_, bit) => chosen & (1 << bit));
      const query: CallQuery = Object.assign({ ...all, limit: 17 }, ...given);
      const expected = latestFirst.filter(
        (one) =>
          (["caller", "backend", "tool"] as const).every(
            (key) => query[key] === undefined || query[key] === one[key],
          ) &&
          query.outcomes.includes(one.outcome) &&
          one.time >= (query.since ?? 0),
      );
      const found: unknown[] = [];
      for (let page = await log.list(query); page.length > 0; ) {
        assert.ok(page.length <= query.limit);
        found.push(...page.map(({ details }) => details.n));
        page = await log.list({ ...query, after: page.at(-1) });
      }
      assert.ok(expected.length > 0);
      assert.deepEqual(
        found,
        expected.map(({ details }) => details.n),
        JSON.stringify(given),
      );
    }
    assert.deepEqual(await log.list({ ...all, caller: "an" }), []);
  },

  async "the dense calls of writers whose times overlap are paged in order"(log) {
    const calls: LoggedCall[] = [];
    for (const stepMs of [1, 7, 11, 400]) {
      const own = Array.from({ length: 300 }, (_, n) =>
        call(Math.floor(n / 2) * stepMs, { details: { n: calls.length + n } }),
      );
      await log.append(batch({ calls: own }));
      calls.push(...own);
    }
    const found: unknown[] = [];
    const query = { ...all, since: 33, limit: 29 };
    for (let page = await log.list(query); page.length > 0; ) {
      found.push(...page.map(({ details }) => details.n));
      page = await log.list({ ...query, after: page.at(-1) });
    }
    const expected = calls.filter(({ time }) => time >= query.since).toReversed();
    assert.deepEqual(
      found,
      expected.sort((a, b) => b.time - a.time).map(({ details }) => details.n),
    );
  },

  async "names of any characters and length stay apart, and come back as they were"(log) {
    const long = "é".repeat(3000);
    const names = [
      "",
      "a",
      "a\0b",
      "a\0c",
      "a\tb",
      "\ud800",
      "\ud801",
      "NULL",
      `${long}a`,
      `${long}b`,
    ];
    for (const name of names) {
      const fields = { caller: name, backend: name };
      const calls = [call(1, { ...fields, tool: name, details: { name } })];
      await log.append(batch({ calls, totals: [total(fields)] }));
    }
    for (const name of names) {
      for (const filter of [{ caller: name }, { backend: name }, { caller: name, tool: name }]) {
        const found = await log.list({ ...all, ...filter });
        assert.deepEqual(
          found.map(({ caller, backend, tool, details }) => [caller, backend, tool, details.name]),
          [[name, name, name, name]],
        );
      }
      assert.deepEqual(await callsByKey(log, { caller: name }), { [name]: 1 });
    }
    assert.deepEqual(await callsByKey(log, {}), Object.fromEntries(names.map((name) => [name, 1])));
  },

  async "a call whose names are all long, and unlike each other, is stored"(log) {
    const nameOf = (seed: number, length: number) =>
      String.fromCharCode(...Array.from({ length }, (_, n) => 0x4e00 + ((n * n * seed) % 20_000)));
    for (const length of [80, 200]) {
      const [caller, backend, tool] = [7919, 104_729, 611].map((seed) => nameOf(seed, length));
      await log.append(batch({ calls: [call(1, { caller, backend, tool })] }));
      assert.equal((await log.list({ ...all, caller, backend, tool })).length, 1);
    }
  },

  async "a batch that is sent again, or twice at once, counts once"(log) {
    const calls = Array.from({ length: maxBatchCalls }, (_, n) => call(n));
    const sent = batch({ calls, totals: [total()] });
    await Promise.all([log.append(sent), log.append(sent)]);
    await log.append(batch({ calls: [call(0)] }));
    await log.append(sent);
    assert.equal((await log.list(all)).length, maxBatchCalls + 1);
    assert.deepEqual(await callsByKey(log, {}), { ann: 1 });
  },

  async "totals add up by caller, backend and day, for all or for one caller"(log) {
    const totals = [
      total(),
      total({ day: 2, calls: 2, unpricedCalls: 1 }),
      total({ day: 2, backend: "files", calls: 4 }),
      total({ day: 2, caller: "bob", calls: 8 }),
      total({ day: 2, caller: "bob", backend: "files", calls: 16, isUnserved: true }),
    ];
    await Promise.all([
      log.append(batch({ totals })),
      log.append(batch({ totals: totals.toReversed() })),
    ]);
    assert.deepEqual(await callsByKey(log, {}), { ann: 14, bob: 48 });
    assert.deepEqual(await callsByKey(log, { by: "backend" }), { gpt: 22, files: 40 });
    assert.deepEqual(await callsByKey(log, { by: "day" }), { 1: 2, 2: 60 });
    assert.deepEqual(await callsByKey(log, { fromDay: 2 }), { ann: 12, bob: 48 });
    assert.deepEqual(await callsByKey(log, { by: "backend", caller: "bob" }), { gpt: 16 });
    assert.deepEqual(await callsByKey(log, { by: "day", caller: "ann" }), { 1: 2, 2: 12 });
    assert.deepEqual(await callsByKey(log, { caller: "eve" }), {});
    const backend = "gpt";
    assert.deepEqual(await callsByKey(log, { backend }), { ann: 6, bob: 16 });
    assert.deepEqual(await callsByKey(log, { backend, fromDay: 2 }), { ann: 4, bob: 16 });
    assert.deepEqual(await callsByKey(log, { backend, caller: "ann" }), { ann: 6 });
    assert.deepEqual(await callsByKey(log, { backend, by: "backend" }), { gpt: 22 });
    assert.deepEqual(await callsByKey(log, { backend, by: "day" }), { 1: 2, 2: 20 });
    assert.deepEqual(await callsByKey(log, { backend, by: "day", caller: "bob" }), { 2: 16 });
    assert.deepEqual(await callsByKey(log, { backend: "files" }), { ann: 8 });
    assert.deepEqual(await log.totals({ by: "caller", caller: "ann", fromDay: 0 }), [
      {
        key: "ann",
        calls: 14,
        inputTokens: 60,
        outputTokens: 30,
        picodollars: 42,
        unpricedCalls: 2,
      },
    ]);
  },

  async "the least cost is not lost beside a large one, and a huge one overflows nothing"(log) {
    const spent = async (picodollars: number) => {
      await log.append(batch({ totals: [total({ picodollars })] }));
      return (await log.totals({ by: "caller", fromDay: 0 }))[0]?.picodollars;
    };
    await spent(9e15);
    assert.equal(await spent(1), 9e15 + 1);
    await spent(1e24);
    assert.ok(((await spent(1e24)) ?? 0) > 2e24);
  },

  async "pruning deletes each batch and each total at its own expiry"(log, store) {
    for (let n = 0; n < 9; n++) {
      const calls = Array.from({ length: 700 }, (_, n) => call(1, { tool: `${n}` }));
      await log.append(batch({ calls, expiresAt: 100 }));
      if (n === 3) await log.append(batch({ calls: [call(2)], expiresAt: 300 }));
    }
    const many = Array.from({ length: 150 }, (_, n) => total({ day: 0, caller: `${n}` }));
    await log.append(batch({ totals: many, totalsExpireAt: 100 }));
    await log.append(batch({ totals: [total()], totalsExpireAt: 500 }));
    await log.append(batch({ totals: [total()], totalsExpireAt: 100 }));
    const left = async (now: number) => {
      while (await store.prune(now));
      return [(await log.list(all)).map(({ time }) => time), await callsByKey(log, {})];
    };
    assert.deepEqual(await left(200), [[2], { ann: 2 }]);
    assert.deepEqual(await left(400), [[], { ann: 2 }]);
    assert.deepEqual(await left(600), [[], {}]);
  },
};

/** The cases for the `calls` of a `TaskStore`. `open` gives an empty store each time. */
export function callLogContract(open: () => TaskStore | Promise<TaskStore>): ContractCase[] {
  return Object.entries(cases).map(([name, check]) => ({
    name,
    async run() {
      const store = await open();
      try {
        assert.ok(store.calls, "The store has no call log.");
        await check(store.calls, store);
      } finally {
        await store.close();
      }
    },
  }));
}
