import { expect, test } from "vitest";
import { Log } from "./log.js";

const numbered = (bodies) => bodies.map((body, index) => ({ ...body, seq: index + 1, at: 0 }));
const tool = (id, status?) => ({ type: "tool", activity: { id, status } });
const text = (text) => ({ type: "text", text });
const artifact = (id, part, append?) => ({
  type: "artifact",
  artifact: { id, parts: [part] },
  append,
});

function entriesOf(bodies) {
  const log = new Log();
  log.catchUp(numbered(bodies));
  return log.pages.flat();
}

test("a batch replaces only the entries that it changes, and old events are not read again", () => {
  const tools = Array.from({ length: 250 }, (_, index) => tool(`${index}`, "running"));
  const events = numbered([...tools, tool("120", "completed"), text("a"), text("b")]);
  const log = new Log();
  log.catchUp(events.slice(0, 250));
  const before = [...log.pages];
  log.catchUp([...Array(250).fill(undefined), ...events.slice(250)]);

  expect(log.pages.map((page, index) => page === before[index])).toEqual([true, false, false]);
  const kept = new Set(before.flat());
  expect(log.pages.flat().filter((entry) => !kept.has(entry))).toMatchObject([
    tool("120", "completed"),
    text("ab"),
  ]);
  expect(events.at(-2).text).toBe("a");
});

test.each(["end", "restart"])("at the %s, unfinished tools and questions are over", (type) => {
  const entries = entriesOf([
    tool("a", "running"),
    tool("b"),
    tool("c", "completed"),
    tool("d", "failed"),
    { type: "question", question: { id: "q" } },
    { type },
  ]);
  expect(entries.slice(0, 4).map(({ isVoid }) => isVoid === true)).toEqual([
    true,
    true,
    false,
    false,
  ]);
  expect(entries[4].isOpen).toBe(false);
});

test("an artifact is one entry, which is extended or replaced, until a restart takes it back", () => {
  const entries = entriesOf([
    artifact("a", text("1")),
    artifact("b", text("old"), true),
    artifact("a", text("2"), true),
    artifact("b", text("new")),
    { type: "restart" },
    artifact("a", text("3"), true),
  ]);
  expect(entries.map(({ artifact, isVoid }) => [artifact?.parts, isVoid])).toEqual([
    [[text("12")], true],
    [[text("new")], true],
    [undefined, undefined],
    [[text("3")], undefined],
  ]);
});
