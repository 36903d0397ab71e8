import { createContext, createMessage, ProtoError } from "@proto/core";
import { expect, test } from "vitest";
import { officialAgent } from "./support.js";

/** Runs turns as the task engine does, which gives each the state that the last one stored. */
function turns(port) {
  const states = new Map();
  return async (id, text = "go") => {
    const lost = [];
    const context = createContext({
      conversation: { id, state: states.get(id) },
      warn: ({ feature }) => lost.push(feature),
    });
    let said = "";
    for await (const event of port.run(createMessage(text), context)) {
      if (event.type === "conversation") states.set(id, event.state);
      if (event.type === "text") said += event.text;
    }
    return [said, ...lost];
  };
}

/** A turn that is cancelled at once makes its conversation known, and asks nothing of the agent. */
async function crowd(port, from, to) {
  const reason = new ProtoError("cancelled", "Stop.");
  for (let index = from; index < to; index++) {
    const stop = new AbortController();
    const context = createContext({ conversation: { id: `other-${index}` }, signal: stop.signal });
    const events = port.run(createMessage("go"), context);
    const first = events.next();
    stop.abort(reason);
    await first;
    await events.return();
  }
}

test.each([
  ["is continued by an agent that can", { sessionCapabilities: { resume: {} } }, ["s2"]],
  ["is otherwise told that its history is lost", {}, ["s4", "conversation"]],
])(
  "past 10,000 conversations the longest unused goes, and %s",
  async (_name, capabilities, expected) => {
    const begun = Promise.withResolvers();
    const held = Promise.withResolvers();
    const onPrompt = async ({ text, sessionId, say }) => {
      if (text === "hold") {
        begun.resolve();
        await held.promise;
      }
      await say(sessionId);
    };
    const handlers = { "session/resume": () => ({}) };
    const { port, got } = await officialAgent(onPrompt, { capabilities, handlers });
    const turn = turns(port);
    const busy = turn("busy", "hold");
    await begun.promise;
    await turn("old");
    await crowd(port, 0, 9900);
    await turn("recent");
    await crowd(port, 9900, 10_000);
    held.resolve();
    expect([await busy, await turn("busy"), await turn("recent")]).toEqual([
      ["s1"],
      ["s1"],
      ["s3"],
    ]);
    expect(got("session/resume")).toEqual([]);
    expect(await turn("old")).toEqual(expected);
    expect(got("session/resume")).toHaveLength(expected.length === 1 ? 1 : 0);
  },
);
