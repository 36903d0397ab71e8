import { type Json, type JsonObject, parseJson } from "@proto/core";
import { asJson, omit } from "@proto/core/internal";
import { type Draft, fieldsIn, memberOf, shapeOf } from "./draft.js";
import type { Field, Shape } from "./field.js";

/** Where a field is in its form. The whole form is at "". */
export const placeIn = (place: string, step: string | number) => `${place}/${JSON.stringify(step)}`;

/** What a draft means. */
export interface Reading {
  place: string;
  /** There is none if the field is left out. Text that cannot be read is there as text. */
  value?: Json;
  /** The field's schema, with each union narrowed to the shape that was chosen. */
  schema: JsonObject;
  /** By their names or indexes in the value. */
  parts?: Map<string, Reading>;
}

/** Reads a form, and says by place what cannot be read. */
export function readDraft(form: Field, whole: Draft) {
  const problems = new Map<string, string>();

  function read(
    field: Field,
    draft: Draft | undefined,
    place: string,
    isRequired: boolean,
  ): Reading {
    if (!draft) return { place, schema: {} };
    if (draft.isNull) return { place, schema: field.schema, value: null };
    const shape = shapeOf(field, draft);
    if (draft.kind === "list" || draft.kind === "object") {
      const reading = (draft.kind === "list" ? readList : readObject)(field, shape, draft, place);
      const isEmpty = Object.keys(reading.value ?? {}).length === 0;
      return isEmpty && !isRequired && !draft.sendsEmpty ? { place, schema: {} } : reading;
    }
    const schema = schemaOf(field.shapes.length === 1 ? field.shapes[0] : shape);
    try {
      const value = readText(draft);
      // As with a decimal, which is offered as text so that it can be exact.
      if (isRounded(draft, value) && field.shapes.some(({ kind }) => kind === "text"))
        throw new Error("A number would lose some of these digits. Enter it as text.");
      return { place, schema: value === null ? field.schema : schema, value };
    } catch (error) {
      problems.set(place, (error as Error).message);
      return { place, schema, value: draft.text };
    }
  }

  function readList(field: Field, shape: Shape, { members = [] }: Draft, place: string): Reading {
    const items = members
      .map((draft, index) => read(memberOf(field, shape), draft, placeIn(place, index), true))
      .filter(({ value }) => value !== undefined);
    return {
      place,
      value: items.map(({ value = null }) => value),
      schema: { ...omit(shape.schema, "items"), prefixItems: items.map(({ schema }) => schema) },
      parts: new Map(items.map((item, index) => [`${index}`, item])),
    };
  }

  function readObject(parent: Field, shape: Shape, object: Draft, place: string): Reading {
    const parts = new Map<string, Reading>();
    for (const { name, field, draft, isRequired } of fieldsIn(parent, shape, object))
      parts.set(name, read(field, draft, placeIn(place, name), isRequired));
    for (const [index, draft] of object.members?.entries() ?? []) {
      const { name = "" } = draft;
      const member = read(memberOf(parent, shape), draft, placeIn(place, index), true);
      if (name === "" && member.value === undefined) continue;
      if (name === "") problems.set(member.place, "Give it a name.");
      else if (parts.has(name)) problems.set(member.place, "Another has this name.");
      else if (member.value === undefined) problems.set(member.place, "Give it a value.");
      if (!parts.has(name)) parts.set(name, member);
    }
    const given = [...parts].filter(([, { value }]) => value !== undefined);
    const named = given.filter(([name]) => shape.member || shape.properties?.has(name));
    const properties = Object.fromEntries(named.map(([name, { schema }]) => [name, schema]));
    return {
      place,
      value: Object.fromEntries(given.map(([name, { value }]) => [name, value])),
      schema: { ...shape.schema, properties },
      parts,
    };
  }

  return { reading: read(form, whole, "", true), problems };
}

const schemaOf = ({ schema, choices }: Shape): JsonObject =>
  choices ? { enum: [...choices.keys()].map((json) => parseJson(json)) } : schema;

function readText({ kind, text = "", sendsEmpty }: Draft): Json | undefined {
  if (kind === "text") return text === "" && !sendsEmpty ? undefined : text;
  if (text.trim() === "") return undefined;
  return kind === "number" ? readNumber(text.trim()) : readJson(text);
}

/** It also takes what JSON does not, such as `.5` and `007`. */
function readNumber(text: string): number | bigint {
  const number = Number(text);
  if (!/^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(text))
    throw new Error("Enter a number, such as 12 or 0.5.");
  if (!Number.isFinite(number)) throw new Error("This number is too large.");
  const digits = /^([-+]?\d+)(\.0*)?$/.exec(text)?.[1];
  return digits && !Number.isSafeInteger(number) ? BigInt(digits) : number;
}

function isRounded({ kind, text = "" }: Draft, value: Json | undefined): boolean {
  const digitsOf = (number: string) => number.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");
  return kind === "number" && value !== undefined && digitsOf(text) !== digitsOf(`${value}`);
}

export function readJson(text: string): Json {
  try {
    // A number such as 1e999 would be sent as null.
    return asJson(parseJson(text));
  } catch (error) {
    throw new Error((error as Error).message.replace("The message", "This"));
  }
}
