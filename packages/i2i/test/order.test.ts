// Output of several kinds, from our server to our client.
import { collectOutput, defineAgent, textOf } from "@proto/core";
import { runTurn } from "@proto/testing";
import { expect, onTestFinished, test } from "vitest";
import { connectI2i, MemoryTransport, serveOn } from "../src/index.js";

const text = (text) => ({ type: "text", text });
const put = (id, part) => ({ type: "artifact", artifact: { id, parts: [part] } });
const set = (id, said) => put(id, text(said));
const add = (id, said) => ({ ...set(id, said), append: true });

/** The events of a turn whose agent waits until each piece of its text has arrived. */
async function turnOf(given) {
  let arrived = Promise.withResolvers();
  const agent = defineAgent({ name: "steps" }, async function* () {
    for (const event of given) {
      arrived = Promise.withResolvers();
      yield event;
      if (event.text || textOf(event.artifact.parts)) await arrived.promise;
    }
  });
  const transport = new MemoryTransport();
  onTestFinished(() => transport.close());
  const server = await serveOn(transport, { agents: { agent } });
  onTestFinished(() => server.close());
  const connection = connectI2i({ transport, to: "agent" });
  onTestFinished(() => connection.close());
  return (await runTurn(connection.port, "go", {}, ({ text }) => text && arrived.resolve())).events;
}

test.for([
  ["an artifact, then text", [set("a", "FILE"), text("one"), text("two")], "FILE\nonetwo"],
  ["text around an artifact", [text("one"), set("a", "FILE"), text("two")], "one\nFILE\ntwo"],
  [
    "artifacts that begin empty",
    [set("a", ""), set("b", ""), add("b", "one"), add("a", "two")],
    "one\ntwo",
  ],
  ["an artifact that stays empty", [set("a", ""), text("one")], "one"],
  ["text around data", [text("Hel"), put("a", { type: "data", data: 1 }), text("lo")], "Hello"],
])("each piece comes once, with no restart: %s", async ([, given, whole]) => {
  const events = await turnOf(given);
  expect(events.map(({ type }) => type)).not.toContain("restart");
  expect(collectOutput(events).text).toBe(whole);
});

test("artifacts that grow in turn are whole in the result, which replaces the stream", async () => {
  const events = await turnOf([set("a", "Hel"), set("b", "Wor"), add("a", "lo"), add("b", "ld")]);
  expect(collectOutput(events).text).toBe("Hello\nWorld");
});
