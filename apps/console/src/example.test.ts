import { expect, test } from "vitest";
import { exampleFor } from "./example.js";
import { safestTool } from "./example-tool.js";

const taking = (value, more = {}) => ({ required: ["value"], properties: { value }, ...more });
const $defs = {
  Size: { enum: ["s", "m"] },
  Tree: {
    required: ["below"],
    properties: { below: { type: "array", items: { $ref: "#/$defs/Tree" } } },
  },
};

test.each([
  [{ type: "string", default: "it's" }, "it's"],
  [{ type: "string", default: 5 }, "example"],
  [{ type: "string", minLength: 9 }, "examplexx"],
  [{ type: "string", format: "date" }, "2030-01-31"],
  [{ type: "string", pattern: "^[A-Z]{2}-\\d+$", minLength: 5 }, "BB-11"],
  [{ type: "integer", minimum: 10, multipleOf: 4 }, 12],
  [{ type: "integer", exclusiveMaximum: 0 }, -1],
  [{ type: "number", exclusiveMinimum: 0, exclusiveMaximum: 1 }, 0.5],
  [{ anyOf: [{ type: "null" }, { $ref: "#/$defs/Size" }], default: null }, "s"],
  [{ type: "array", items: { $ref: "#/$defs/Size" }, minItems: 2, uniqueItems: true }, ["s", "m"]],
  [{ allOf: [taking({ const: 1 }), { required: ["b"] }] }, { value: 1, b: "example" }],
  [{ $ref: "#/$defs/Tree" }, { below: [] }],
])("the example of %j is %j", (schema, value) => {
  expect(exampleFor(taking(schema, { $defs }))).toEqual({ value });
});

test.each([
  { type: "string", minLength: 3, maxLength: 2 },
  { type: "string", pattern: "^a{999999999}$" },
  { type: "string", pattern: "^$", minLength: 1 },
  { type: "string", pattern: "^(?=.*\\d)" },
  { type: "array", minItems: 1e9 },
  { $ref: "#" },
])("%j has no example", (schema) => {
  expect(exampleFor(taking(schema))).toBeUndefined();
});

test("the first tool offered is the safest that has an example, and never a destructive one", () => {
  const tool = (name, annotations?, more?) => ({ name, annotations, inputSchema: {}, ...more });
  const tools = [
    tool("tidy", { destructiveHint: true }),
    tool("deleteAll"),
    tool("archive", { readOnlyHint: false }),
    tool("odd", { readOnlyHint: true }, { inputSchema: taking(false) }),
    tool("secrets", { readOnlyHint: true }, { needsApproval: true }),
    tool("get-env", { readOnlyHint: true }),
    tool("add"),
    tool("list_notes"),
    tool("peek", { readOnlyHint: true }),
  ];
  const chosen = tools.map((_, index) => safestTool(tools.slice(0, index + 1))?.name);
  expect(chosen).toEqual([
    ...Array(4).fill(undefined),
    "secrets",
    "get-env",
    "add",
    "list_notes",
    "peek",
  ]);
});
