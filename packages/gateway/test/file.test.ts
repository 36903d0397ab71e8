import { writeFileSync } from "node:fs";
import { Registry } from "@proto/core";
import { expect, test } from "vitest";
import { z } from "zod";
import { fakeAdapter, files, open } from "./harness.js";

async function openTeam(file, hooks = { bareNames: ["members"] }) {
  const configs = {};
  const adapter = { ...fakeAdapter("team", "agent", configs), config: z.looseObject({}), ...hooks };
  return { ...(await open(file, { registry: new Registry([adapter]) })), configs };
}

test.each([
  [
    "proto.yaml",
    "agents:\n  t:\n    protocol: team\n    model:\n    members:\n      a:\n      b:\n        model:\n    env:\n      x:",
  ],
  ["proto.yaml", "agents: { t: { protocol: team, members: { a, b: ~ }, env: { x } } }"],
  [
    "proto.json",
    '{"agents": {"t": {"protocol": "team", "members": {"a": null, "b": {}}, "env": {"x": null}}}}',
  ],
])(
  "a key with no value is absent, unless its adapter takes bare names (%#)",
  async (name, text) => {
    const { configs } = await openTeam(files({ [name]: text }));
    expect(configs.t).toEqual({ members: { a: {}, b: {} }, env: {} });
    expect(Object.keys(configs.t.members)).toEqual(["a", "b"]);
    const other = await openTeam(files({ [name]: text }), {});
    expect(other.configs.t.members).not.toHaveProperty("a");
  },
);

test("a bare name that is added is a change at the next reload", async () => {
  const team = (members) => `store: memory\nagents: { t: { protocol: team, members: ${members} } }`;
  const file = files({ "proto.yaml": team("{ a }") });
  const { reload, configs } = await openTeam(file);
  writeFileSync(file, team("{ a, b }"));
  expect(await reload()).toMatchObject({ changed: ["t"] });
  expect(configs.t.members).toEqual({ a: {}, b: {} });
});
