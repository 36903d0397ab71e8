import { anonymous, createBackends, createContext, createMessage } from "@proto/core";
import { Script } from "@proto/testing";
import { expect, test } from "vitest";
import { connectAutogen } from "../src/index.js";

const two = { a: {}, b: {} };

test.each([
  [{}, 'members: expected the members by name, or a "file"'],
  [{ file: "team.json", members: two }, 'members: expected none beside "file"'],
  [{ members: two }, 'members.a: expected "model", here or for the team'],
  [{ model: "m", members: { "my-agent": {} } }, "members.my-agent: expected a name of ASCII"],
  [{ model: "m", members: { user: {} } }, '"user" is the caller'],
  [{ model: "m", kind: "dialogue", members: { a: {} } }, "expected two in a dialogue"],
  [{ kind: "selector", members: { a: { human: true }, b: { agent: "x" } } }, "selects speakers"],
  [{ members: { a: { agent: "x", tools: ["t"] } } }, 'a.tools: expected none beside "agent"'],
  [{ members: { a: { executor: true } } }, "a.executor: code execution is off"],
  [{ model: "m", members: { a: { handoffs: ["b"] }, b: {} } }, 'only with "kind: swarm"'],
  [{ model: "m", kind: "swarm", members: { a: { handoffs: ["c"] }, b: {} } }, "some of b, user"],
  [{ kind: "swarm", members: { a: { human: true } } }, "expected a swarm to begin with a model"],
  [{ model: "m", members: two, maxTurns: 0 }, "maxTurns: expected a number above 0"],
])("%j is refused", (config, problem) => {
  expect(() => connectAutogen(config)).toThrow(problem);
});

const python = "./no/such/python";
const install = "pip install autogen-agentchat==0.7.5 autogen-ext==0.7.5";

function check(member, options = {}, team = undefined) {
  const { agent: port } = new Script();
  const agents = { plain: port, strict: { port, approvals: "operator" }, ...(team && { team }) };
  const all = createBackends({ agents }).list(anonymous);
  const backend = (name) => all.find((one) => one.name === name);
  const config = { python, members: { member } };
  return connectAutogen(config, { name: "team", backend, ...options }).check();
}

test("a backend that is missing, or of another kind, is named", async () => {
  await expect(check({ agent: "other" })).rejects.toThrow('needs the agent "other"');
  await expect(check({ model: "plain" })).rejects.toThrow('needs the model "plain"');
});

test("a team cannot be its own member", async () => {
  await expect(check({ agent: "team" })).rejects.toThrow("cannot be a member of itself");
});

test("a member whose permissions are an operator's needs a team whose permissions are", async () => {
  const member = { agent: "strict" };
  const guarded = { guarded: true };
  const refusal = "approvals: operator";
  const { agent: port } = new Script();
  await expect(check(member)).rejects.toThrow(refusal);
  // Guarded by a "deny" list alone.
  await expect(check(member, guarded, { port })).rejects.toThrow(refusal);
  await expect(check(member, guarded, { port, approvals: "operator" })).rejects.toThrow(install);
  await expect(check(member, guarded)).rejects.toThrow(install);
});

test("without Python, a check and a turn both say how to install it", async () => {
  const connection = connectAutogen({ python, members: { me: { human: true } } });
  const error = {
    code: "unavailable",
    dispatched: false,
    message: expect.stringMatching(new RegExp(`python" was not found.*${install}`)),
  };
  await expect(connection.check()).rejects.toMatchObject(error);
  const turn = connection.port.run(createMessage("Hello"), createContext());
  await expect(turn[Symbol.asyncIterator]().next()).rejects.toMatchObject(error);
  expect(connection.state).toBe("failed");
});
