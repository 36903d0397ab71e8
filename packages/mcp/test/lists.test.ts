// Lists cost one child for all who are alike, and stay right.
import { appendFileSync, writeFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { createContext } from "@proto/core";
import { expect, test } from "vitest";
import { mock, saying, served } from "./mocked.js";
import { scratch } from "./processes.js";

const elicit = () => saying("yes");
const extraOf = ({ tools }) => tools.slice(10).map(({ name }) => name);

function extraTools() {
  const EXTRA = joinPath(scratch(), "extra");
  writeFileSync(EXTRA, "");
  return { env: { EXTRA }, add: (name) => appendFileSync(EXTRA, `${name}\n`) };
}

test("callers who only list share a child, unless their credentials or capabilities differ", async () => {
  const { port, started } = mock({ callers: { own: { env: { SECRET: "own" } } } });
  const list = (id, more) => port.listTools(createContext({ caller: { id }, ...more }));
  const lists = await Promise.all(Array.from({ length: 30 }, (_, index) => list(`${index}`)));
  expect(lists.map(({ length }) => length)).toEqual(Array(30).fill(10));
  expect(started()).toHaveLength(1);
  await Promise.all([list("own"), list("1", { canAsk: true })]);
  expect(started()).toHaveLength(3);
});

test("the first to call takes over the child that listed, which stops with its session", async () => {
  const { join, started, running } = await served();
  const first = await join({ elicit });
  await first.client.listTools();
  const pid = Number(await first.say("pid"));
  const second = await join({ elicit });
  expect((await second.client.listTools()).tools).toHaveLength(10);
  expect(started()).toEqual([pid]);
  const other = Number(await second.say("pid"));
  await first.transport.terminateSession();
  await expect.poll(running).toEqual([other]);
});

test("what a session adds to its own child's list is shown and announced to it alone", async () => {
  const { join } = await served();
  const a = await join({ elicit });
  const b = await join({ elicit });
  await b.client.listTools();
  await a.say("grow", { text: "private" });
  await expect.poll(() => a.heard("tools/list_changed")).toHaveLength(1);
  expect(extraOf(await a.client.listTools())).toEqual(["private"]);
  expect(extraOf(await b.client.listTools())).toEqual([]);
  expect(b.heard("tools/list_changed")).toEqual([]);
});

test.each([
  ["the child that listed", () => {}],
  ["another session's child", (other) => other.say("pid")],
])("a change for everyone that %s announces reaches one who only lists", async (_, prepare) => {
  const { env, add } = extraTools();
  const { join } = await served({ env });
  const lister = await join({ elicit });
  const other = await join({ elicit });
  expect(extraOf(await lister.client.listTools())).toEqual([]);
  await prepare(other);
  add("new");
  await expect.poll(() => lister.heard("tools/list_changed")).not.toEqual([]);
  expect(extraOf(await lister.client.listTools())).toEqual(["new"]);
});

test("a resource that one session's call made unannounced is in the next session's list", async () => {
  const NOTES = joinPath(scratch(), "notes");
  writeFileSync(NOTES, "");
  const { join } = await served({ env: { NOTES } });
  const first = await join({ elicit });
  expect((await first.client.listResources()).resources).toEqual([]);
  await first.say("note", { text: "new" });
  const { client } = await join({ elicit });
  expect((await client.listResources()).resources).toMatchObject([{ name: "new" }]);
});

test("a list is read again after its child has died", async () => {
  const { env, add } = extraTools();
  const { port, connection, started } = mock({ env });
  await port.listTools(createContext());
  process.kill(started()[0], "SIGKILL");
  await expect.poll(() => connection.state).toBe("failed");
  add("new");
  expect(extraOf({ tools: await port.listTools(createContext()) })).toEqual(["new"]);
});

test("a star in include and exclude crosses a slash", async () => {
  const { env, add } = extraTools();
  for (const name of ["repos/get", "repos/issues/delete"]) add(name);
  const { port } = mock({ env, include: ["repos*"], exclude: ["*delete"] });
  expect(await port.listTools(createContext())).toMatchObject([{ name: "repos/get" }]);
});
