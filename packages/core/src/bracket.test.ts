import { expect, test } from "vitest";
import { bracket } from "./bracket.js";

function watched(fails = false, refuses = false) {
  const log = [];
  async function* source() {
    try {
      yield* [1, 2];
      if (fails) throw new Error("broken");
    } finally {
      log.push("closed");
    }
  }
  const events = bracket(source(), () => {
    if (refuses) throw new Error("refused");
    log.push("entered");
    return (hasFailed) => log.push(hasFailed ? "failed" : "left");
  });
  const read = async () => {
    for await (const event of events) log.push(event);
  };
  return { log, events, read };
}

test("it is entered at the first read, and left once after the last", async () => {
  const { log, events, read } = watched();
  expect(log).toEqual([]);
  await read();
  await Promise.all([events.next(), events.return()]);
  expect(log).toEqual(["entered", 1, 2, "closed", "left"]);
});

test("a failure is told, and passed on", async () => {
  const { log, read } = watched(true);
  await expect(read()).rejects.toThrow("broken");
  expect(log).toEqual(["entered", 1, 2, "closed", "failed"]);
});

test("a reader that leaves closes the source first", async () => {
  const { log, events } = watched();
  await events.next();
  await events.return();
  expect(log).toEqual(["entered", "closed", "left"]);
});

test("a stream that is refused, or left unread, never starts", async () => {
  const refused = watched(false, true);
  const unread = watched();
  await expect(refused.read()).rejects.toThrow("refused");
  await unread.events.return();
  expect(await unread.events.next()).toMatchObject({ done: true });
  expect([refused.log, unread.log]).toEqual([[], []]);
});

test("a refusal is the end, though a second read would be let in", async () => {
  let tries = 0;
  const events = bracket(watched().events, () => {
    if (++tries === 1) throw new Error("refused");
    return () => {};
  });
  await expect(events.next()).rejects.toThrow("refused");
  expect([await events.next(), tries]).toEqual([{ done: true }, 1]);
});
