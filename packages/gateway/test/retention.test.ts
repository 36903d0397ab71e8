import { anonymous, createMessage, defineAgent } from "@proto/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { files, open } from "./harness.js";

// A gateway opens its store itself, and a test has to know when that has been pruned.
const pruned = vi.hoisted(() => vi.fn());
vi.mock("@proto/tasks-sqlite", async (original) => {
  const real = await original();
  const openSqliteStore = (path) => {
    const store = real.openSqliteStore(path);
    const prune = store.prune.bind(store);
    store.prune = (...given) => prune(...given).finally(pruned);
    return store;
  };
  return { ...real, openSqliteStore };
});

const agents = { a: defineAgent({ name: "a" }, () => "done") };
const day = 24 * 60 * 60_000;
const keeping = (retention) => JSON.stringify({ tasks: { retention } });

async function finishOne({ tasks, backends }) {
  const agent = backends("").get("a", anonymous);
  const { id } = await tasks.start({ agent, caller: anonymous, message: createMessage("go") });
  await Array.fromAsync(tasks.follow(id, anonymous));
  return id;
}

const idsIn = async ({ tasks }) => (await tasks.list({}, anonymous)).tasks.map(({ id }) => id);

test("of configs that share a store, each task is kept as its own gateway promised", async () => {
  const short = files({
    "short.json": keeping("1s"),
    "long.json": keeping("30d"),
    "forever.json": keeping("forever"),
  });
  const kept = [];
  for (const name of ["long.json", "forever.json"]) {
    const gateway = await open(short.replace("short.json", name), { agents });
    kept.unshift(await finishOne(gateway));
    await gateway.close();
  }
  const gateway = await open(short, { agents });
  const own = await finishOne(gateway);
  await expect.poll(() => idsIn(gateway)).not.toContain(own);
  expect(await idsIn(gateway)).toEqual(kept);
  await gateway.close();
});

test.each([
  ["that deletes them", [0, 400, 0]],
  ["that makes them", [0, -400, 0]],
])("a wrong clock at the start %s loses no fresh task", async (_name, offsets) => {
  const file = files({ "proto.json": keeping("30d") });
  const now = Date.now.bind(Date);
  onTestFinished(() => vi.restoreAllMocks());
  const made = [];
  for (const days of offsets) {
    vi.spyOn(Date, "now").mockImplementation(() => now() + days * day);
    pruned.mockClear();
    const gateway = await open(file, { agents });
    await expect.poll(() => pruned).toHaveBeenCalled();
    expect((await idsIn(gateway)).sort()).toEqual(made.sort());
    made.push(await finishOne(gateway));
    await gateway.close();
  }
});
