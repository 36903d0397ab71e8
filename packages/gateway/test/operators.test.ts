import {
  agentAsTool,
  anonymous,
  createContext,
  createMessage,
  defineAgent,
  defineToolset,
  Registry,
  textOf,
} from "@proto/core";
import { expect, test } from "vitest";
import { fakeAdapter, open } from "./harness.js";

const options = [{ id: "yes", label: "Yes", effect: "allow_once" }];
const asking = defineAgent({ name: "asking" }, async (_, { ask }) => {
  await ask({ kind: "permission", text: "Write?", options });
});
const agents = { coder: asking, secret: asking };
const config = (grants, routes = [{ match: { name: "dev-*" }, target: "coder" }]) => ({
  store: "memory",
  auth: { keys: { op: { key: "k", ...grants } } },
  routes,
});

test.each([
  [{ allow: ["coder", "nosuch"] }, "allow[1]"],
  [{ allow: ["nosuch/read_*"] }, "allow[0]"],
  [{ approve: ["zz"] }, "approve[0]"],
  [{ approve: ["dev-*"] }, "approve[0]"],
])("%j is a mistake", async (grants, place) => {
  await expect(open(config(grants), { agents })).rejects.toThrow(
    `auth.keys.op.${place}: unknown name; expected one of coder, secret, dev-*`,
  );
});

test("a star in approve crosses the slashes in a tool's name", async () => {
  const gh = defineToolset({ "repos/delete": { call: () => "deleted" } });
  const m = {
    async *generate({ tools }) {
      yield { type: "tool-call", id: "1", name: tools[0].name, arguments: {} };
      yield { type: "end", reason: "tool-calls" };
    },
  };
  const { backends, tasks } = await open(
    {
      ...config({ allow: ["helper", "gh/*"] }, []),
      agents: { helper: { model: "m", tools: ["gh"], approve: ["gh/*"] } },
    },
    { tools: { gh }, models: { m } },
  );
  const agent = backends("").get("helper", anonymous);
  const caller = { id: "op" };
  const { id } = await tasks.start({ agent, caller, message: createMessage("go") });
  await expect.poll(async () => (await tasks.get(id, caller)).question?.kind).toBe("permission");
});

test("a glob need match nothing, and a route's name is a name", async () => {
  const grants = { allow: ["later-*", "dev-1"], approve: ["coder", "dev-1"] };
  await expect(open(config(grants), { agents })).resolves.toBeDefined();
});

test("an operator sees a task under an alias that leads only to its agents", async () => {
  let operator;
  const spy = fakeAdapter("spy", "agent");
  const { http } = spy.serve;
  spy.serve.http = (served) => {
    operator = served.authenticate({ header: () => "Bearer k" });
    return http(served);
  };
  const routes = [
    { match: { name: "alias" }, target: "coder" },
    { match: { name: "mixed" }, target: "coder", fallback: ["secret"] },
    { match: { name: "secret", protocol: "other" }, target: "coder" },
  ];
  const gateway = await open(config({ approve: ["coder"] }, routes), {
    agents,
    registry: new Registry([spy, fakeAdapter("other", "agent")]),
  });
  await gateway.fetch(new Request("http://localhost/spy"));
  const seen = {};
  for (const name of ["alias", "mixed", "secret"]) {
    await callAsTool(gateway, name);
    seen[name] = (await gateway.tasks.list({ agent: name }, operator)).tasks.length;
  }
  expect(seen).toEqual({ alias: 1, mixed: 0, secret: 0 });
});

test("a caller that must wait for an operator learns how to do without one", async () => {
  const { parts } = await callAsTool(await open({ store: "memory" }, { agents }), "coder");
  expect(textOf(parts)).toMatch(/waiting for an operator.*"approvals: caller"/s);
});

function callAsTool(gateway, name) {
  const context = createContext();
  const tool = agentAsTool(gateway.backends("spy").get(name, context.caller), gateway.tasks);
  return tool.callTool({ name, arguments: { message: "go" } }, context);
}
