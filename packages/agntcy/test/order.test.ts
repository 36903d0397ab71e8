// Output of several kinds, from our server to our client.
import {
  collectOutput,
  createContext,
  defineAgent,
  outputParts,
  ProtoError,
  renderEvent,
  textOf,
} from "@proto/core";
import { runTurn } from "@proto/testing";
import { expect, test } from "vitest";
import { all, connect, deferred, say, serve } from "./support.js";

const text = (text) => ({ type: "text", text });
const put = (id, part) => ({ type: "artifact", artifact: { id, parts: [part] } });
const set = (id, said) => put(id, text(said));
const add = (id, said) => ({ ...set(id, said), append: true });
const wholeOf = (events) => textOf(outputParts(collectOutput(events)));

/** An agent that waits for `next` after each event that has text. */
async function stepping(events) {
  let gate = deferred();
  const agent = defineAgent({ name: "steps" }, async function* () {
    for (const event of events) {
      gate = deferred();
      yield event;
      if (event.text || textOf(event.artifact?.parts ?? [])) await gate.promise;
    }
  });
  const { url } = await serve({ agents: { agent } });
  return { port: connect({ url }).port, next: () => gate.resolve() };
}

test.for([
  ["an artifact, then text", [set("a", "FILE"), text("one"), text("two")], "FILE\nonetwo"],
  ["text around an artifact", [text("one"), set("a", "FILE"), text("two")], "one\nFILE\ntwo"],
  [
    "artifacts that grow in turn",
    [set("a", "Hel"), set("b", "Wor"), add("a", "lo"), add("b", "ld")],
    "Hello\nWorld",
  ],
  [
    "artifacts that begin empty",
    [set("a", ""), set("b", ""), add("b", "one"), add("a", "two")],
    "one\ntwo",
  ],
  ["text around data", [text("Hel"), put("a", { type: "data", data: 1 }), text("lo")], "Hello"],
])("each piece comes once, with no restart: %s", async ([, given, whole]) => {
  const { port, next } = await stepping(given);
  const { events } = await runTurn(port, "go", {}, (event) => renderEvent(event) && next());
  expect(events.map(({ type }) => type)).not.toContain("restart");
  const pieces = (list) => list.map((event) => wholeOf([event])).filter(Boolean);
  expect(pieces(events)).toEqual(pieces(given));
  expect(wholeOf(events)).toBe(whole);
});

test("an artifact that is replaced takes no other with it", async () => {
  const { port, next } = await stepping([set("a", "one"), set("b", "two"), set("a", "ONE")]);
  const { events } = await runTurn(port, "go", {}, (event) => renderEvent(event) && next());
  expect(events.map(renderEvent).filter(Boolean)).toEqual(["one", "two", "ONE"]);
  expect(wholeOf(events)).toBe("ONE\ntwo");
});

test("a result is in the order in which it was given, however it is read", async () => {
  const agent = defineAgent({ name: "a" }, async function* () {
    yield* [text("one"), set("a", "draft"), text("two"), set("a", "FILE")];
  });
  const { post, get } = await serve({ agents: { agent } });
  const { run, output } = await post("/runs/wait", say("go"));
  expect(output.values.text).toBe("one\nFILE\ntwo");
  expect((await get(`/runs/${run.run_id}/wait`)).output).toEqual(output);
});

test.for([
  ["goes on", [text("two")], "FILE\nonetwo"],
  ["has begun again", [{ type: "restart" }, text("Bye")], "Bye"],
])("a resumed run that %s has only its final text", async ([, later, whole]) => {
  const left = deferred();
  const agent = defineAgent({ name: "a" }, async function* () {
    yield* [set("a", "FILE"), text("one")];
    await left.promise;
    yield* later;
  });
  const { url, get } = await serve({ agents: { agent } });
  const { port } = connect({ url });
  const stop = new AbortController();
  const { events } = await runTurn(port, "go", { signal: stop.signal }, (event) => {
    if (renderEvent(event).includes("one")) stop.abort(new ProtoError("shutdown", "Stopping."));
  });
  const { handle } = events.find(({ type }) => type === "handle");
  left.resolve();
  await get(`/runs/${handle.run}/wait`);
  const resumed = await all(port.resume(handle, undefined, createContext()));
  expect(wholeOf([...events, ...resumed])).toBe(whole);
  // Earlier releases stored all the text as one artifact.
  expect(wholeOf([set("reply", "one\nFILE"), ...resumed])).toBe(whole);
});
