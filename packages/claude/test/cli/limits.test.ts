import { setTimeout as sleep } from "node:timers/promises";
import { createContext, createMessage } from "@proto/core";
import { expect, test } from "vitest";
import { standIn } from "./support.js";

test("a command that crashes is not started for every turn of that caller", async () => {
  const { play, starts } = standIn();
  await Promise.all(Array.from({ length: 6 }, () => play(["exit"])));
  expect((await play(["exit"])).ending.error.message).toMatch(/tried again in \d+ s/);
  expect(starts()).toHaveLength(6);
  expect((await play([], { caller: { id: "other" } })).ending.outcome).toBe("completed");
});

test("a turn that is not read holds up the command's output, and loses none of it", async () => {
  const { connection, heard } = standIn();
  const events = connection.port.run(createMessage('[{"flood":100}]'), createContext());
  while ((await events.next()).value.type !== "text");
  for (let before; before !== heard("sent").length; await sleep(200)) before = heard("sent").length;
  expect(heard("sent").length).toBeLessThan(50);
  let texts = 1;
  for await (const { type } of events) if (type === "text") texts++;
  expect(texts).toBe(100);
});
