import { defineAgent, defineToolset, ProtoError, textOf } from "@proto/core";
import { Script, scriptedImage } from "@proto/testing";
import { expect, test } from "vitest";
import { directory } from "../../../apps/cli/test/processes.js";
import { assistant, component, roundRobin } from "../test/components.js";
import { calls, connect, fenced, scripted, turn } from "./support.js";

const said = ({ turns }) => turns.map(({ role, parts }) => `${role}> ${textOf(parts)}`);

test("a dialogue streams each speaker under its name, until one of them ends it", async () => {
  const seen = Promise.withResolvers();
  const poet = {
    async *generate() {
      yield { type: "text", text: "Roses " };
      await seen.promise;
      yield { type: "text", text: "are red." };
      yield { type: "end", reason: "stop" };
    },
  };
  const gpt = scripted("Good. TERMINATE");
  const members = { writer: { model: "poet" }, critic: { instructions: "Be kind." } };
  const team = connect({ kind: "dialogue", model: "gpt", members }, { models: { poet, gpt } });
  const { text, events } = await turn(team, "Write, then TERMINATE", { onEvent: seen.resolve });
  expect(text).toBe("writer:\nRoses are red.\n\ncritic:\nGood. TERMINATE");
  expect(events.flatMap(({ native }) => native?.autogen.source ?? [])).toEqual([
    "writer",
    "critic",
  ]);
  expect(gpt.requests[0].instructions).toContain("Be kind.");
  expect(said(gpt.requests[0])).toEqual([
    "user> Write, then TERMINATE",
    "user> writer: Roses are red.",
  ]);
});

test("a round robin that nobody ends stops at its bound, and says so", async () => {
  const config = { model: "gpt", members: { a: {}, b: {}, c: {} }, maxTurns: 4 };
  const team = connect(config, { models: { gpt: scripted("1", "2", "3", "4", "5") } });
  const { text, events } = await turn(team, "Count");
  expect(text).toBe("a:\n1\n\nb:\n2\n\nc:\n3\n\na:\n4");
  const { message } = events.find(({ type }) => type === "status");
  expect(textOf(message.parts)).toContain("Maximum number of turns 4");
});

test("a selector's model picks the speakers, and is not heard itself", async () => {
  const picker = scripted("c", "a");
  const gpt = scripted("First", "TERMINATE");
  const member = { model: "gpt" };
  const members = { a: member, b: member, c: { ...member, description: "Knows maps." } };
  const team = connect({ kind: "selector", model: "picker", members }, { models: { picker, gpt } });
  expect((await turn(team, "Go")).text).toBe("c:\nFirst\n\na:\nTERMINATE");
  expect(said(picker.requests[0])[0]).toContain("c: Knows maps.");
});

test("a swarm hands off to our agent, an executor, a human and the caller, and each hands back", async () => {
  const to = (name, text) => [{ type: "text", text }, calls(`transfer_to_${name}`)];
  const gpt = scripted(
    ...[to("helper", "echo ping"), to("runner", fenced("print(6 * 7)")), to("me", "Happy?")],
    ...[to("user", "More?"), "TERMINATE"],
  );
  const members = {
    lead: { handoffs: ["helper", "runner", "me", "user"] },
    helper: { agent: "echo" },
    runner: { executor: true },
    me: { human: true },
  };
  const echo = defineAgent({ name: "echo" }, ({ text }) => text.split("\n").at(-1));
  const config = { kind: "swarm", model: "gpt", members, codeExecution: true };
  const team = connect(config, { models: { gpt }, agents: { echo } });
  const ask = async ({ kind, text }) =>
    kind === "text"
      ? { kind, text: `Yes to ${text.split("\n")[0]}` }
      : { kind: "option", optionId: "allow" };
  const { conversation } = await turn(team, "Go", { ask });
  expect((await turn(team, "No more", { conversation })).text).toBe("lead:\nTERMINATE");
  expect(said(gpt.requests[4]).filter((line) => /^user> ./.test(line))).toEqual([
    "user> Go",
    "user> helper: lead: echo ping",
    "user> runner: 42\n",
    "user> me: Yes to lead: Happy?",
    "user> No more",
  ]);
});

test("our tools are called, and signed reasoning goes back, in the loop and in the next process", async () => {
  const state = { format: "claude", issuer: "gpt", data: "signature" };
  const call = calls("math__double", { n: 2n ** 60n });
  const pieces = [
    { type: "reasoning", text: "Use " },
    { type: "reasoning", text: "it.", state },
  ];
  const gpt = scripted([...pieces, call], [calls("math__fail")], "TERMINATE", "TERMINATE");
  const math = defineToolset({
    double: { call: ({ n }) => `${n * 2n}` },
    fail: { call: () => Promise.reject(new Error("It broke.")) },
  });
  const config = { model: "gpt", tools: ["math"], members: { a: {} } };
  const team = connect(config, { models: { gpt } }, { toolsets: { math } });
  const { events, conversation } = await turn(team, "Double");
  const statuses = events.flatMap(({ activity }) => activity?.status ?? []);
  expect(statuses).toEqual(["running", "completed", "running", "failed"]);
  await turn(team, "Again", { conversation });
  expect(gpt.requests).toHaveLength(4);
  for (const { turns } of gpt.requests.slice(1)) {
    expect(turns[1].parts).toEqual([{ type: "reasoning", text: "Use it.", state }, call]);
    expect(turns[2].parts).toMatchObject([{ id: "1", parts: [{ text: `${2n ** 61n}` }] }]);
  }
});

test("conversations are apart, and so is each member's within one", async () => {
  const counter = defineAgent({ name: "counter" }, async function* (_message, { conversation }) {
    const state = (conversation.state ?? 0) + 1;
    ids.add(conversation.id);
    yield { type: "conversation", state };
    yield `${state}`;
  });
  const ids = new Set();
  const members = { a: { agent: "counter" }, b: { agent: "counter" } };
  const team = connect({ members, maxTurns: 3 }, { agents: { counter } });
  const [one, other] = await Promise.all([turn(team, "Go"), turn(team, "Go")]);
  expect([one.text, other.text]).toEqual(Array(2).fill("a:\n1\n\nb:\n1\n\na:\n2"));
  const { conversation } = one;
  expect((await turn(team, "Go", { conversation })).text).toBe("b:\n2\n\na:\n3\n\nb:\n3");
  expect(ids.size).toBe(4);
});

test("what a member takes back is gone from the reply, and the others' words stay", async () => {
  const draft = (text) => ({
    type: "artifact",
    artifact: { id: "1", parts: [{ type: "text", text }] },
  });
  const reviser = defineAgent({ name: "reviser" }, async function* () {
    yield* ["First", "Second", "Final"].map(draft);
  });
  const gpt = scripted("Before", "After");
  const members = { a: {}, b: { agent: "reviser" }, c: {} };
  const team = connect(
    { model: "gpt", members, maxTurns: 3 },
    { models: { gpt }, agents: { reviser } },
  );
  const { text, events } = await turn(team, "Go");
  expect(text).toBe("a:\nBefore\n\nb:\nFinal\n\nc:\nAfter");
  expect(events.filter(({ type }) => type === "restart")).toHaveLength(1);
  expect(said(gpt.requests[1]).at(-1)).toBe("user> b: Final");
});

test("an image reaches a model and is kept, and a team that has changed starts anew", async () => {
  const gpt = scripted("TERMINATE", "TERMINATE", "TERMINATE");
  const of = (members) => connect({ model: "gpt", members }, { models: { gpt } });
  const image = { type: "file", mediaType: "image/png", bytes: scriptedImage };
  const { conversation } = await turn(of({ a: {} }), [image, { type: "text", text: "Look" }]);
  await turn(of({ a: {} }), "Again", { conversation });
  expect(gpt.requests[1].turns[0].parts).toMatchObject([{ mediaType: "image/png" }]);
  const { warnings } = await turn(of({ a: {}, b: {} }), "Anew", { conversation });
  expect(warnings).toMatchObject([{ feature: "history" }]);
  expect(said(gpt.requests[2])).toEqual(["user> Anew"]);
});

test("a conversation goes on when the member that was to speak next has been removed", async () => {
  const gpt = scripted("One", "TERMINATE", "TERMINATE");
  const of = (members) => connect({ model: "gpt", members }, { models: { gpt } });
  const { conversation } = await turn(of({ a: {}, b: {}, c: {} }), "Go");
  const { text, warnings } = await turn(of({ a: {}, b: {} }), "Anew", { conversation });
  expect([text, warnings]).toMatchObject(["a:\nTERMINATE", [{ feature: "history" }]]);
});

test("an agent that takes a member's place is not given the state of the one before", async () => {
  const seen = [];
  const keeping = (state) => ({
    describe: () => ({ name: state }),
    async *run(_message, { conversation }) {
      seen.push(conversation.state);
      yield* [
        { type: "conversation", state },
        { type: "end", outcome: "completed" },
      ];
    },
  });
  const agents = { old: keeping("old"), new: keeping("new") };
  const of = (agent) => connect({ members: { a: { agent } }, maxTurns: 1 }, { agents });
  const { conversation } = await turn(of("old"), "Go");
  await turn(of("new"), "Go", { conversation });
  expect(seen).toEqual([undefined, undefined]);
});

test("with nobody to ask, no code runs and a human ends the turn", async () => {
  const members = { runner: { executor: true }, me: { human: true } };
  const { text } = await turn(connect({ members, codeExecution: true }), fenced("print(6 * 7)"));
  expect(text).toMatch(/^runner:\nCode execution was not approved.*\n\nme:\nNo answer\.$/);
});

test("a model's error keeps its code, and rules out a fallback", async () => {
  const gpt = scripted(new ProtoError("rate_limited", "Slow down."));
  const team = connect({ model: "gpt", members: { a: {} } }, { models: { gpt } });
  await expect(turn(team, "Go")).rejects.toMatchObject({ code: "rate_limited", dispatched: true });
});

test("a turn waits for a process, and a cancel frees one", async () => {
  const script = new Script();
  const config = { members: { a: { agent: "scripted" } }, maxTurns: 1, maxProcesses: 1 };
  const team = connect(config, { agents: { scripted: script.agent } });
  const first = new AbortController();
  const began = Promise.withResolvers();
  const hanging = turn(team, "hang", { signal: first.signal, onEvent: began.resolve });
  await began.promise;
  const notices = [];
  const second = turn(team, "echo hello", { progress: ({ message }) => notices.push(message) });
  await expect.poll(() => notices).toEqual(['Waiting for one of the 1 processes of "team".']);
  first.abort();
  expect((await hanging).ending.outcome).toBe("cancelled");
  expect((await script.aborted).code).toBe("cancelled");
  expect((await second).text).toContain("hello");
});

test("a team that is a member of its own member is refused", async () => {
  const outer = { describe: () => ({ name: "outer" }), run: (...args) => team.port.run(...args) };
  const inner = connect({ members: { a: { agent: "outer" } } }, { agents: { outer } });
  const config = { members: { b: { agent: "inner" } }, maxProcesses: 1 };
  const team = connect(config, { agents: { inner: inner.port } });
  await expect(turn(team, "Go")).rejects.toThrow("cannot be a member of itself");
});

test("a file's team within a team runs on our model, with our tools and our agent", async () => {
  const vendors = component("autogen_ext.models.openai.OpenAIChatCompletionClient", { model: "o" });
  const inner = roundRobin([assistant("a", { model_client: vendors })], { max_turns: 1 });
  const ours = component("proto.Agent", { name: "b", agent: "last" });
  const cwd = directory({ "team.json": roundRobin([inner, ours], { max_turns: 2 }) });
  const ports = {
    models: { gpt: scripted([calls("kit__echo", { text: "ping" })]) },
    tools: { kit: new Script().toolset },
    agents: { last: defineAgent({ name: "last" }, ({ text }) => text.split("\n").at(-1)) },
  };
  const config = { file: "team.json", model: "gpt", tools: ["kit"] };
  const team = connect(config, ports, { directory: cwd });
  expect((await turn(team, "Go")).text).toBe("a:\nping\n\nb:\na: ping");
});

test("a file that a model makes goes to the caller, and its name to the team", async () => {
  const file = { type: "file", mediaType: "image/png", bytes: scriptedImage };
  const config = { model: "m", members: { painter: {} }, maxTurns: 1 };
  const team = connect(config, { models: { m: scripted([file]) } });
  const { artifacts, warnings } = await turn(team, "Paint.");
  expect(artifacts.map(({ parts }) => parts)).toEqual([[file]]);
  expect(warnings).toMatchObject([{ feature: "files" }]);
});
