import { describe, expect, it } from "vitest";
import { checkAnswer } from "../question.js";
import { compileJsonSchema } from "./json-schema.js";

const check = (schema, value) =>
  compileJsonSchema(schema)(value).map(({ path, message }) => `${path.join(".")}: ${message}`);
const answer = (schema, values) => () =>
  checkAnswer({ kind: "form", text: "?", schema }, { kind: "form", values });
const field = (schema) => ({ type: "object", properties: { a: schema } });

it("names each mistake once, at its place", () => {
  const schema = {
    properties: { "a/b": { items: { type: "string" }, maxItems: 1 }, c: { minimum: 1 } },
    additionalProperties: false,
  };
  expect(check(schema, { "a/b": ["x", 2], c: 0, d: 1 })).toEqual([
    expect.stringMatching(/^a\/b: .*too many items/),
    expect.stringMatching(/^a\/b\.1: .*"string"/),
    "c: 0 is less than 1.",
    "d: It is not allowed.",
  ]);
});

it("checks patterns of values and of keys, with a format beside them", () => {
  const schema = {
    properties: { mail: { pattern: "\\.org$", format: "email" }, pin: { pattern: "^(?!0)\\d+$" } },
    patternProperties: { "^x-": { type: "number" } },
    additionalProperties: false,
  };
  expect(check(schema, { mail: "a@b.org", pin: "10", "x-(": 1 })).toEqual([]);
  for (const value of [
    { mail: "a@b.com" },
    { mail: ".org" },
    { pin: "01" },
    { "x-a": "" },
    { y: 1 },
  ])
    expect(check(schema, value)).toHaveLength(1);
});

it("takes a frozen schema, a large integer and a field that is undefined", () => {
  const schema = Object.freeze(field(Object.freeze({ type: "integer", minimum: 0 })));
  expect(check(schema, { a: 2n ** 60n, b: undefined })).toEqual([]);
  expect(check(schema, { a: -(2n ** 60n) })).toHaveLength(1);
});

describe("a form's answer", () => {
  it("has to fit the whole schema, and is told where it does not", () => {
    const schema = { ...field({ $ref: "#/$defs/qty" }), $defs: { qty: { exclusiveMinimum: 0 } } };
    expect(answer(schema, { a: 1 })).not.toThrow();
    expect(answer(schema, { a: -3 })).toThrow(/What is wrong:\n- a: -3 is less than/);
  });

  it("can be given though a peer's schema is broken in part", () => {
    const properties = {
      a: { $ref: "https://example.com/a" },
      b: { pattern: "(" },
      c: { const: 1 },
    };
    expect(answer({ properties }, { a: 1, b: "x", c: 1 })).not.toThrow();
    expect(answer({ properties }, { c: 2 })).toThrow("- c:");
  });

  const levels = Array.from({ length: 60 }, (_, level) => {
    const next = { $ref: `#/$defs/${level + 1}` };
    return [level, { anyOf: [next, next] }];
  });
  const doubling = { $ref: "#/$defs/0", $defs: { ...Object.fromEntries(levels), 60: {} } };

  it.each([
    ["a pattern that backtracks", field({ pattern: "^(a+)+$" }), { a: `${"a".repeat(5000)}!` }],
    ["a url", field({ format: "url" }), { a: `http://${"a".repeat(5000)} ` }],
    ["references that double", doubling, {}],
    ["a reference to itself", { $ref: "#" }, {}],
    ["a long list without repeats", field({ uniqueItems: true }), { a: [...Array(1e5).keys()] }],
  ])("is refused, and holds nothing up, with %s", (_name, schema, values) => {
    expect(answer(schema, values)).toThrow("What is wrong");
  });
});

it.each([
  [{ type: "int" }, 1],
  [{ type: "string", nullable: true }, null],
  [{ type: "string", enum: "a" }, "a"],
  [{ type: "object", required: true }, {}],
  [{ type: "number", minimum: 0, exclusiveMinimum: true }, 0.5],
  [{ oneOf: [{ format: "date" }, { format: "time" }], type: "string" }, "2030-01-31"],
])("a peer's %j takes %j", (field, value) => {
  const schema = { properties: { field }, required: ["field"] };
  const check = compileJsonSchema(schema, { isForeign: true, checksFormats: false });
  expect(check({ field: value })).toEqual([]);
  expect(check({})).toHaveLength(1);
});

it("a value must still fit one of a peer's alternatives", () => {
  const check = compileJsonSchema({ oneOf: [{ const: 1 }, { const: 2 }] }, { isForeign: true });
  expect([check(2), check(3)]).toEqual([[], expect.arrayContaining([expect.anything()])]);
});

it.each([
  [{ exclusiveMinimum: 0 }, 0, "0 is less than or equal to 0."],
  [{ maxProperties: 1 }, { a: 1, b: 2 }, "The value has more than 1 properties."],
])("what breaks %j is told of that bound", (schema, value, message) => {
  expect(compileJsonSchema(schema)(value)).toEqual([{ path: [], message }]);
});
