import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { checkDraft } from "./check.js";
import { blankDraft, draftOf, withField, withoutSecrets } from "./draft.js";
import { formOf } from "./field.js";
import { readDraft } from "./read.js";

const deploy = JSON.parse(
  readFileSync(new URL("../../test/deploy-schema.json", import.meta.url), "utf8"),
);

/** Types into the one field of a form, which is required. */
function enter(field, text, more = {}) {
  const schema = { properties: { a: field }, required: ["a"] };
  const form = formOf(schema);
  const whole = blankDraft(form);
  const draft = {
    ...blankDraft(form.shapes[0].properties.get("a").field()),
    name: "a",
    text,
    ...more,
  };
  const { values, errors } = checkDraft(schema, form, {
    ...whole,
    fields: withField(whole.fields, draft),
  });
  return errors.size > 0 ? { error: errors.get('/"a"') } : values.a;
}

function errorsOf(schema, value) {
  const form = formOf(schema);
  return Object.fromEntries(checkDraft(schema, form, draftOf(form, value)).errors);
}

test.each([
  [{ type: ["string", "null"] }, "1.10", "1.10"],
  [{ anyOf: [{ type: "null" }, { type: "string" }] }, "null", "null"],
  [{ type: "string", nullable: true }, " a\nb ", " a\nb "],
  [{}, "8080", "8080"],
  [{ type: "integer" }, "9007199254740993", 9007199254740993n],
  [{ type: "number" }, " .5", 0.5],
  [{ type: "array" }, '["8080", 1]', ["8080", 1]],
])("in %j, %j means just that", (field, text, value) => {
  expect(enter(field, text)).toEqual(value);
});

test("a decimal is not rounded where it can be sent as text", () => {
  const decimal = { anyOf: [{ type: "number" }, { type: "string" }] };
  expect(enter(decimal, "12345678901234567.89").error).toContain("Enter it as text.");
  for (const text of ["0.10", "-1200", "1.5e-9", "1e21", "0"])
    expect(enter(decimal, text)).toBe(Number(text));
});

test("empty text and null are sent only on purpose", () => {
  expect(enter({ type: "string" }, "")).toEqual({ error: "This is required." });
  expect(enter({ type: "string" }, "", { sendsEmpty: true })).toBe("");
  expect(enter({ type: ["string", "null"] }, "kept", { isNull: true })).toBe(null);
});

test.each([
  [{ type: "number" }, "1,5", "Enter a number, such as 12 or 0.5."],
  [{ type: "number" }, "0x10", "Enter a number, such as 12 or 0.5."],
  [{ type: "number" }, "1e999", "This number is too large."],
  [{ type: "array" }, "[1e999]", "JSON cannot hold Infinity."],
  [{ type: "array" }, "8080", "It must be a list."],
  [{ type: "integer" }, "1.5", "It must be a whole number."],
  [{ type: "number", minimum: 1 }, "0", "It must be at least 1."],
  [{ type: "number", maximum: 1.5 }, "2", "It must be at most 1.5."],
  [{ type: "number", exclusiveMinimum: 0 }, "0", "It must be more than 0."],
  [{ type: "number", exclusiveMaximum: 0 }, "0", "It must be less than 0."],
  [{ type: "number", multipleOf: 0.1 }, "0.35", "It must be a multiple of 0.1."],
  [{ type: "string", minLength: 2 }, "a", "Use at least 2 characters."],
  [{ type: "string", maxLength: 1 }, "ab", "Use at most 1 character."],
  [{ type: "string", pattern: "^v\\d" }, "1", "It must match /^v\\d/."],
  [{ type: "string", format: "email" }, "a", expect.stringContaining("an email address")],
  [{ type: "string", format: "uri" }, "a", expect.stringContaining("a full address")],
  [{ type: "string", format: "date" }, "2030-02-30", expect.stringContaining("a date,")],
  [{ type: "string", format: "date-time" }, "2030", expect.stringContaining("a date and time")],
  [{ type: "string", format: "uuid" }, "a", expect.stringContaining("a UUID")],
  [{ type: "array", minItems: 1 }, "[]", "Give at least 1 item."],
  [{ type: "array", maxItems: 0 }, "[1]", "Give at most 0 items."],
  [{ type: "array", uniqueItems: true }, "[1, 1]", "No item may be there twice."],
  [{ enum: ["a", "b"] }, '"c"', 'It must be one of ["a","b"].'],
  [{ anyOf: [{ enum: ["a"] }, { type: "null" }] }, '"c"', 'It must be one of ["a",null].'],
])("in %j, %j is refused in plain words", (field, text, error) => {
  expect(enter(field, text)).toEqual({ error });
});

test("a form that is left alone has its defaults, and nothing else", () => {
  const form = formOf(deploy);
  const { values, errors } = checkDraft(deploy, form, blankDraft(form));
  expect(values).toEqual({ tier: "paid", regions: ["eu", "us"], canary: true });
  expect([...errors]).toEqual([['/"service"', "This is required."]]);
});

test("only the chosen member of a union finds fault", () => {
  const probes = [
    { kind: "http", path: "/" },
    { kind: "tcp", port: 0 },
  ];
  expect(errorsOf(deploy, { service: "ab", replicas: 0, address: {}, probes })).toEqual({
    '/"replicas"': "It must be at least 1.",
    '/"address"/"city"': "This is required.",
    '/"probes"/1/"port"': "It must be at least 1.",
  });
});

test("an error is at its own row, though blank rows are left out", () => {
  const schema = { properties: { a: { type: "array", items: { type: "integer", minimum: 1 } } } };
  const members = [{ kind: "number" }, { kind: "number", text: "0" }];
  const draft = { kind: "object", fields: [{ name: "a", kind: "list", members }] };
  expect([...checkDraft(schema, formOf(schema), draft).errors.keys()]).toEqual(['/"a"/1']);
});

test("any value comes back from the fields as it was, whether or not it fits", () => {
  const form = formOf(deploy);
  const values = [null, "", "1", 0, 2n ** 64n, false, [], {}, [""], ["eu", "eu"], [null, [], {}]];
  values.push({ "": "", "a.b": null, constructor: [1], city: 1 }, Array(2000).fill("x"));
  for (const name of [...Object.keys(deploy.properties), "unknown", "toString", ""])
    for (const value of values) {
      const { reading, problems } = readDraft(form, draftOf(form, { [name]: value }));
      expect([reading.value, problems.size]).toEqual([{ [name]: value }, 0]);
    }
});

test("a secret is not in what is kept, even where it does not fit its field", () => {
  const form = formOf(deploy);
  for (const token of ["hunter2", ["hunter2"]]) {
    const kept = JSON.stringify(withoutSecrets(draftOf(form, { service: "web", token })));
    expect(kept).toContain("web");
    expect(kept).not.toContain("hunter2");
  }
});

test("JSON that can hold no secret is kept, though another field is one", () => {
  const token = { type: "string", writeOnly: true };
  const properties = {
    token,
    free: { type: "object" },
    pair: { prefixItems: [token], type: "array" },
  };
  const value = { token: "hunter2", free: { a: "plain" }, pair: ["hunter2"] };
  const kept = JSON.stringify(withoutSecrets(draftOf(formOf({ properties }), value)));
  expect(kept).toContain("plain");
  expect(kept).not.toContain("hunter2");
});

test("a schema that is endless, huge or broken still gives a form", () => {
  const self = { $ref: "#/$defs/self" };
  const many = Object.fromEntries(Array.from({ length: 5000 }, (_, at) => [`p${at}`, {}]));
  for (const schema of [
    { properties: { a: { $ref: "#" }, b: { $ref: "#" } }, required: ["a", "b"] },
    { properties: { a: self }, required: ["a"], $defs: { self: { anyOf: [self, self, self] } } },
    { properties: { a: self }, required: ["a"], $defs: { self: { allOf: [self, self, self] } } },
    { properties: { a: { $ref: "#/no/%" }, b: 5, c: { type: "int", enum: 1 } }, required: ["a"] },
    { properties: many, required: ["a"] },
  ]) {
    const form = formOf(schema);
    expect(checkDraft(schema, form, blankDraft(form)).errors.size).toBeGreaterThan(0);
    expect(readDraft(form, draftOf(form, { a: { a: 1 } })).reading.value).toEqual({ a: { a: 1 } });
  }
});

test("a short schema that asks for thousands of controls is written as JSON", () => {
  const fields = (count, schema) => ({
    properties: Object.fromEntries(Array.from({ length: count }, (_, at) => [`p${at}`, schema])),
  });
  const $defs = { part: fields(30, { type: "string" }) };
  const kindOf = (count) =>
    blankDraft(formOf({ ...fields(count, { $ref: "#/$defs/part" }), $defs })).kind;
  expect([kindOf(10), kindOf(200)]).toEqual(["object", "json"]);
});
