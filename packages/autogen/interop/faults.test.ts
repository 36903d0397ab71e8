// The contract's fault cases that can happen to a process on a pipe, with the scripted agent as a member.
import { override } from "@proto/core";
import { faultContract } from "@proto/testing";
import { test } from "vitest";
import { autogen } from "../src/index.js";
import { connect } from "./support.js";

/** The cases expect the agent's own words, and a team puts each speaker's name before those. */
async function* withoutNames(events) {
  for await (const event of events)
    yield event.native?.autogen ? { ...event, text: event.text.replace(/^only:\n/, "") } : event;
}

const links = {
  async agent({ agents }) {
    const team = connect({ members: { only: { agent: "scripted" } }, maxTurns: 1 }, { agents });
    const port = override(team.port, { run: (...args) => withoutNames(team.port.run(...args)) });
    return { connection: Object.create(team, { port: { value: port } }), close: async () => {} };
  },
};
for (const { name, run } of faultContract(autogen, links, { over: "local" })) test(name, run);
