import { expect, test } from "vitest";
import * as z from "zod";
import { readApproval } from "./approval.js";

const boolean = { type: "boolean" };
const string = { type: "string" };
const shape = (properties, required = []) => ({ type: "object", properties, required });
const verdict = shape({ approved: boolean }, ["approved"]);
const ofZod = (schema) => z.toJSONSchema(schema);

test.for([
  ["a boolean", boolean],
  ["an optional boolean", ofZod(z.boolean().nullable())],
  ["a boolean or a text", ofZod(z.union([z.string(), z.boolean()]))],
  ["a reference to a boolean", { $ref: "#/$defs/a~1b", $defs: { "a/b": boolean } }],
])("%s is answered with true or false", ([, schema]) => {
  expect([true, false].map(readApproval(schema))).toEqual([true, false]);
});

test.for([
  ["alone", verdict, "approved"],
  ["beside an optional one", shape({ why: string, confirm: boolean }), "confirm"],
  ["in camel case", ofZod(z.object({ isApproved: z.boolean() })), "isApproved"],
  ["after a namesake", shape({ allow_all: boolean, accept: boolean }, ["accept"]), "accept"],
  ["behind a reference", { $ref: "#/$defs/V", $defs: { V: verdict } }, "approved"],
  [
    "behind Pydantic's wrappers",
    {
      anyOf: [{ type: "null" }, { allOf: [{ $ref: "#/definitions/V" }] }],
      definitions: { V: shape({ allow: { $ref: "#/definitions/B" } }), B: boolean },
    },
    "allow",
  ],
  ["in one form of a union", { oneOf: [shape({ edit: string }, ["edit"]), verdict] }, "approved"],
])("a field for the verdict, %s, is answered in that field", ([, schema, name]) => {
  expect([true, false].map(readApproval(schema))).toEqual([{ [name]: true }, { [name]: false }]);
});

test.for([
  ["anything", {}],
  ["a text", string],
  ["another boolean field", shape({ vegetarian: boolean }, ["vegetarian"])],
  ["a text of that name", shape({ approved: string })],
  ["a form that needs more", shape({ approved: boolean, to: string }, ["approved", "to"])],
  ["a form that needs something else", shape({ approved: boolean, to: string }, ["to"])],
  ["a reference to nothing", { $ref: "#/$defs/V" }],
  [
    "a circle of references",
    { $ref: "#/$defs/V", $defs: { V: { anyOf: Array(50).fill({ $ref: "#/$defs/V" }) } } },
  ],
])("%s is no approval", ([, schema]) => expect(readApproval(schema)).toBeUndefined());

test("a field that the adapter supplies does not make it a form", () => {
  const schema = shape({ kind: string, approved: boolean }, ["kind", "approved"]);
  expect(readApproval(schema, ["kind"])(true)).toEqual({ approved: true });
});
