import { expect, test } from "vitest";
import { createContext, defineToolset, ProtoError } from "../index.js";
import { availableTools } from "../internal.js";

const up = defineToolset({ one: { call: () => "1" } });
const failing = (code) => ({ listTools: () => Promise.reject(new ProtoError(code, "No luck.")) });

test("a toolset that is down or silent is left out, with a warning", async () => {
  const warnings = [];
  const context = createContext({ warn: ({ message }) => warnings.push(message) });
  const toolsets = { down: failing("unavailable"), up, silent: failing("timeout") };
  expect(await availableTools(toolsets, context)).toMatchObject([
    ["down", []],
    ["up", [{ name: "one" }]],
    ["silent", []],
  ]);
  expect(warnings).toEqual([
    'The tools of "down" were left out. No luck.',
    'The tools of "silent" were left out. No luck.',
  ]);
});

test.each([
  ["unavailable", { down: failing("unavailable") }],
  ["unauthenticated", { up, locked: failing("unauthenticated") }],
])("it throws %s if none is left, or for a failure that is no outage", async (code, toolsets) => {
  await expect(availableTools(toolsets, createContext())).rejects.toMatchObject({ code });
});
