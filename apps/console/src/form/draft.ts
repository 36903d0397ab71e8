import { isJsonObject, type Json, type JsonObject, stringifyJson } from "@proto/core";
import { objectOf } from "@proto/core/internal";
import { type Field, isSmall, type Kind, maxFields, type Shape, unnamedField } from "./field.js";

/** What a person has entered in a field, as it was typed. A field that was left alone may have none. */
export interface Draft {
  kind: Kind;
  /** Which of the field's shapes it has. */
  shape?: number;
  /** Its name in the object that holds it. */
  name?: string;
  /** For a choice, the JSON of the chosen value. */
  text?: string;
  /** An object's fields. */
  fields?: Draft[];
  /** A list's items, or the values of an object that the person names. */
  members?: Draft[];
  /** When it is empty it is sent so, and not left out. */
  sendsEmpty?: boolean;
  /** Null is sent in its place. */
  isNull?: boolean;
  /** It had no draft before it was made null. */
  wasLeftAlone?: boolean;
  isSecret?: boolean;
}

/** A list or an object with more values than this is edited as JSON. */
const maxValues = 1000;

/** A draft outlives a change of its schema, and is then shown as what it was. */
export function shapeOf(field: Field, { kind, shape = 0 }: Draft): Shape {
  const chosen = field.shapes[shape];
  if (chosen?.kind === kind) return chosen;
  const member = kind === "list" ? () => unnamedField(field) : undefined;
  return field.shapes.find((one) => one.kind === kind) ?? { kind, schema: field.schema, member };
}

/** The fields of an object: those of its schema, and then any others that its draft has. */
export function fieldsIn(parent: Field, shape: Shape, { fields = [] }: Draft) {
  const drafts = new Map(fields.map((one) => [one.name ?? "", one]));
  return [...new Set([...(shape.properties?.keys() ?? []), ...drafts.keys()])].map((name) => {
    const property = shape.properties?.get(name);
    return {
      name,
      field: property?.field() ?? unnamedField(parent),
      isRequired: property?.isRequired ?? false,
      draft: drafts.get(name),
    };
  });
}

export const memberOf = (parent: Field, shape: Shape) => shape.member?.() ?? unnamedField(parent);

function bare(field: Field, kind: Kind, shape?: number): Draft {
  // Nothing tells which part of some JSON is the secret.
  const isSecret = field.isSecret || (kind === "json" && field.hasSecrets);
  return { kind, shape, ...(isSecret && { isSecret }) };
}

/** A field with nothing entered. An object's own fields have their defaults. */
export function blankDraft(field: Field, index = 0): Draft {
  const shape = field.shapes[index] ?? field.shapes[0];
  const draft = bare(field, shape.kind, index);
  if (!shape.properties) return draft;
  const fields = [...shape.properties].flatMap(([name, property]) => {
    const first = firstDraft(property.field(), property.isRequired);
    return first ? { ...first, name } : [];
  });
  return { ...draft, fields };
}

function firstDraft(field: Field, isRequired: boolean): Draft | undefined {
  const [shape] = field.shapes;
  const given = field.default;
  const isEmpty = given === undefined || /^(null|""|\[\]|\{\})$/.test(stringifyJson(given));
  if (given !== undefined && (isRequired || !isEmpty) && fittingShape(field, given) >= 0) {
    const { minLength, pattern, format } = shape.schema;
    // To leave out a default that was deleted would bring it back.
    const sendsEmpty = !(minLength || pattern || format);
    return { ...draftOf(field, given), sendsEmpty };
  }
  if (!isRequired) return undefined;
  if (given === null && field.isNullable) return draftOf(field, null);
  const [only, other] = shape.choices?.keys() ?? [];
  if (only && !other) return { ...blankDraft(field), text: only };
  return isSmall(shape) ? blankDraft(field) : undefined;
}

/** A value as a draft, which reads as that value again whether or not it fits. */
export function draftOf(field: Field, value: Json): Draft {
  if (value === null && field.isNullable)
    return { ...bare(field, field.shapes[0].kind), isNull: true };
  const index = fittingShape(field, value);
  const shape = field.shapes[index];
  if (!shape || shape.kind === "json" || isLarge(shape, value))
    return { ...bare(field, "json", shape && index), text: stringifyJson(value, 2) };
  const draft = bare(field, shape.kind, index);
  if (shape.kind === "text") return { ...draft, text: `${value}`, sendsEmpty: value === "" };
  if (shape.kind === "list" && Array.isArray(value)) {
    const members = value.map((item) => draftOf(memberOf(field, shape), item));
    return { ...draft, members, sendsEmpty: true };
  }
  if (shape.kind === "object" && isJsonObject(value))
    return { ...draft, ...partsOf(field, shape, value), sendsEmpty: true };
  return { ...draft, text: stringifyJson(value) };
}

function partsOf(parent: Field, shape: Shape, value: JsonObject) {
  const fields: Draft[] = [];
  const members: Draft[] = [];
  for (const [name, item = null] of Object.entries(value)) {
    const declared = shape.properties?.get(name)?.field();
    const isMember = !declared && shape.member && name !== "";
    const field = declared ?? (isMember ? memberOf(parent, shape) : unnamedField(parent));
    (isMember ? members : fields).push({ ...draftOf(field, item), name });
  }
  return { fields, members };
}

function isLarge(shape: Shape, value: Json): boolean {
  // An object's fields are each large or not, so that one long list does not hide the others.
  if (shape.properties?.size) return Object.keys(objectOf(value)).length > maxFields;
  const values = [value];
  for (const one of values) {
    const parts = typeof one === "object" && one !== null ? Object.values(one) : [];
    if (parts.length > maxFields || values.push(...(parts as Json[])) > maxValues) return true;
  }
  return false;
}

/** The index of the shape that is most like a value, or -1. */
function fittingShape({ shapes }: Field, value: Json): number {
  const scores = shapes.map((shape) => likeness(shape, value));
  const best = Math.max(...scores);
  return best > 0 ? scores.indexOf(best) : -1;
}

function likeness(shape: Shape, value: Json): number {
  switch (shape.kind) {
    case "json":
      return Number.MIN_VALUE;
    case "choice":
      return shape.choices?.has(stringifyJson(value)) ? 2 : 0;
    case "text":
      return Number(typeof value === "string");
    case "number":
      if (typeof value !== "number") return Number(typeof value === "bigint");
      return shape.schema.type === "integer" && !Number.isInteger(value) ? 0.5 : 1;
    case "list": {
      if (!Array.isArray(value)) return 0;
      const [item] = value;
      const member = shape.member?.();
      return item !== undefined && member?.shapes.some((one) => isLike(one, item)) ? 2 : 1;
    }
    case "object":
      return isJsonObject(value) ? 1 / (1 + misfits(shape, value)) : 0;
  }
}

/** It looks no deeper, as a list may be of lists without end. */
const isLike = (shape: Shape, value: Json) =>
  shape.kind === "list" ? Array.isArray(value) : likeness(shape, value) > 0;

/** A constant that differs counts most, since that is how a union's members are told apart. */
function misfits({ properties }: Shape, value: JsonObject): number {
  let count = Object.keys(value).filter((name) => !properties?.has(name)).length;
  for (const [name, { isRequired, field }] of properties ?? []) {
    const { choices } = field().shapes[0];
    if (!Object.hasOwn(value, name)) count += Number(isRequired);
    else if (choices && !choices.has(stringifyJson(value[name]))) count += maxFields;
  }
  return count;
}

/** The draft in another of its field's shapes, with what the two have in common. */
export function reshape(field: Field, draft: Draft, index: number): Draft {
  const next = { ...blankDraft(field, index), sendsEmpty: field.shapes[index]?.kind === "object" };
  const isTyped = ({ kind }: Draft) => kind === "text" || kind === "number" || kind === "json";
  if (isTyped(draft) && isTyped(next)) return { ...next, text: draft.text };
  if (!next.fields) return next;
  let { fields } = next;
  for (const old of draft.fields?.filter(isTyped) ?? []) {
    const shared = field.shapes[index]?.properties?.get(old.name ?? "")?.field();
    if (shared?.shapes[0].kind === old.kind && shared.isSecret === Boolean(old.isSecret))
      fields = withField(fields, old);
  }
  return { ...next, fields };
}

/** Puts a field's draft in place of the one of its name. */
export const withField = (fields: Draft[], draft: Draft): Draft[] =>
  fields.some(({ name }) => name === draft.name)
    ? fields.map((one) => (one.name === draft.name ? draft : one))
    : [...fields, draft];

export function withoutSecrets(draft: Draft): Draft {
  const { kind, shape, name, isSecret, isNull, fields, members } = draft;
  if (isSecret) return { kind, shape, name, isSecret, isNull };
  return { ...draft, fields: fields?.map(withoutSecrets), members: members?.map(withoutSecrets) };
}
