// What a JSON Schema asks of a person. It is read a level at a time, since it may refer to itself.

import { isJsonObject, type Json, type JsonObject, stringifyJson } from "@proto/core";
import { objectOf, stringOf } from "@proto/core/internal";
import { alternativesOf, listOf } from "./alternatives.js";

export type Kind = "text" | "number" | "choice" | "list" | "object" | "json";

/** One way to fill a field in. */
export interface Shape {
  kind: Kind;
  schema: JsonObject;
  /** For a choice: the label of each value, by its JSON. */
  choices?: Map<string, string>;
  /** For an object. */
  properties?: Map<string, { isRequired: boolean; field(): Field }>;
  /** For a list, its items. For an object, the values under names that the person gives. */
  member?(): Field;
}

export interface Field {
  schema: JsonObject;
  title?: string;
  description?: string;
  default?: Json;
  shapes: [Shape, ...Shape[]];
  /** It takes null, and has no choice that offers it. */
  isNullable: boolean;
  isSecret: boolean;
  /** There may be a secret somewhere within it. */
  hasSecrets: boolean;
}

/** An object with more fields than this is written as JSON. */
export const maxFields = 300;
/** One with more than this, at any depth, is shown when it is asked for. */
const maxOpenFields = 40;
/** A form that would begin with more than this is written as JSON. */
const maxControls = 1000;

const anything: JsonObject = {};
const anyShapes: JsonObject[] = [{ type: "string" }, { type: "number" }, { type: "boolean" }];
const typeNames = /^(string|number|integer|boolean|object|array|null)$/;
const secret = /"format":"password"|"writeOnly":true/;
const secretOrReference = new RegExp(`${secret.source}|"\\$ref":`);

/** The field that is a whole form, which is always an object. */
export function formOf(root: JsonObject): Field {
  const isAnySecret = secret.test(stringifyJson(root));
  const fields = new Map<JsonObject, Field>();

  function fieldOf(given: Json | undefined): Field {
    const schema = isJsonObject(given) ? given : anything;
    const field = fields.get(schema) ?? read(schema);
    fields.set(schema, field);
    return field;
  }

  function read(schema: JsonObject, isWhole = false): Field {
    const alternatives = alternativesOf(root, schema);
    const takesNull = alternatives.some((one) => one.type === "null" || isUntyped(one));
    const others = alternatives.filter((one) => one.type !== "null");
    const shapes = joinChoices(others.flatMap((one) => shapesOf(one, isWhole)));
    if (shapes.length === 0 && takesNull) shapes.push(choiceOf({ const: null }));
    const [first = { kind: "json", schema }, ...rest] = shapes;
    const isOneChoice = first.choices !== undefined && rest.length === 0;
    if (isOneChoice && takesNull) first.choices?.set("null", "null");
    const about = others.length === 1 ? { ...others[0], ...schema } : schema;
    return {
      schema,
      // The title of what it refers to names a type, and not this field.
      title: stringOf(schema.title),
      description: stringOf(about.description),
      default: isWhole ? undefined : about.default,
      shapes: [first, ...rest],
      isNullable: takesNull && !isOneChoice,
      isSecret: alternatives.some((one) => one.format === "password" || one.writeOnly === true),
      hasSecrets: isAnySecret && secretOrReference.test(stringifyJson(schema)),
    };
  }

  function shapesOf(schema: JsonObject, isWhole: boolean): Shape[] {
    if (isUntyped(schema)) {
      const simple = anyShapes.flatMap((one) => shapesOf({ ...schema, ...one }, false));
      return [...simple, { kind: "json", schema }];
    }
    const type = schema.type ?? (schema.items ? "array" : "object");
    if (hasChoices(schema) || type === "boolean") return [choiceOf(schema)];
    if (type === "string") return [{ kind: "text", schema }];
    if (type === "number" || type === "integer") return [{ kind: "number", schema }];
    if (type === "object") return [objectShapeOf(schema, isWhole)];
    const { items, prefixItems } = schema;
    const isPlain = isJsonObject(items) && Object.keys(items).length > 0 && !prefixItems;
    return [
      isPlain ? { kind: "list", schema, member: () => fieldOf(items) } : { kind: "json", schema },
    ];
  }

  function objectShapeOf(schema: JsonObject, isWhole: boolean): Shape {
    const declared = new Map(Object.entries(objectOf(schema.properties)));
    const required = new Set(listOf(schema.required).filter((name) => typeof name === "string"));
    const properties: Shape["properties"] = new Map();
    for (const name of new Set([...declared.keys(), ...required]))
      if (declared.get(name) !== false)
        properties.set(name, {
          isRequired: required.has(name),
          field: () => fieldOf(declared.get(name)),
        });
    const values = schema.additionalProperties;
    const isMap = Object.keys(objectOf(values)).length > 0;
    const isFree = properties.size === 0 && !isMap && (isWhole ? values : values !== false);
    if (isFree || properties.size > maxFields) return { kind: "json", schema };
    return { kind: "object", schema, properties, ...(isMap && { member: () => fieldOf(values) }) };
  }

  const form = read({ ...root, type: "object", nullable: undefined }, true);
  return form.shapes.some(isHuge) ? { ...form, shapes: [{ kind: "json", schema: root }] } : form;
}

/** Through references, a short schema can ask for more controls than a page can bear. */
function isHuge(whole: Shape): boolean {
  const open = [whole];
  let controls = 0;
  for (const { properties } of open)
    for (const property of properties?.values() ?? []) {
      const { shapes, default: given } = property.field();
      const [shape] = shapes;
      const choices = (shape.member?.().shapes[0] ?? shape).choices?.size ?? 0;
      // An option of a select costs less than a control, and a default's values are one each.
      controls += 1 + (shapes.length + choices) / 10 + countOf(given);
      if (controls > maxControls) return true;
      if (isSmall(shape)) open.push(shape);
    }
  return false;
}

function countOf(value: Json | undefined): number {
  if (typeof value !== "object" || value === null) return 0;
  return Object.values(value).reduce((sum: number, part) => sum + 1 + countOf(part), 0);
}

/** For a value that the schema does not name. */
export function unnamedField({ hasSecrets }: Field): Field {
  const form = formOf({ properties: { any: anything } });
  return { ...(form.shapes[0].properties?.get("any")?.field() ?? form), hasSecrets };
}

/** Whether an object's fields, and theirs, are few. Those of one that holds itself are not. */
export function isSmall(shape: Shape): boolean {
  const shapes = [shape];
  for (const { properties } of shapes)
    for (const { field } of properties?.values() ?? [])
      if (shapes.push(field().shapes[0]) > maxOpenFields) return false;
  return true;
}

const hasChoices = (schema: JsonObject) => schema.const !== undefined || Array.isArray(schema.enum);

function isUntyped(schema: JsonObject): boolean {
  if (hasChoices(schema)) return false;
  if (schema.type === undefined) return !schema.properties && !schema.items;
  return typeof schema.type !== "string" || !typeNames.test(schema.type);
}

function choiceOf(schema: JsonObject): Shape {
  const isConstant = schema.const !== undefined;
  const values = isConstant
    ? [schema.const]
    : hasChoices(schema)
      ? listOf(schema.enum)
      : [true, false];
  const labels = isConstant ? [schema.title] : listOf(schema.enumNames);
  const choices = new Map<string, string>();
  for (const [index, value] of values.entries()) {
    const json = stringifyJson(value);
    const label = stringOf(labels[index]) ?? labelOf(value);
    // As with 1 and "1".
    const isTaken = values.length <= maxFields && [...choices.values()].includes(label);
    choices.set(json, isTaken ? json : label);
  }
  return { kind: "choice", schema, choices };
}

function labelOf(value: Json | undefined): string {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  return stringOf(value) || stringifyJson(value);
}

/** Constants and enums are one list to choose from. */
function joinChoices(shapes: Shape[]): Shape[] {
  const [first, ...rest] = shapes.filter(({ choices }) => choices);
  if (!first) return shapes;
  // The title of a lone constant is its field's.
  if (rest.length === 0 && first.schema.const !== undefined)
    return shapes.with(shapes.indexOf(first), choiceOf({ const: first.schema.const }));
  const choices = new Map([first, ...rest].flatMap((one) => [...(one.choices ?? [])]));
  const joined: Shape = { ...first, choices };
  return shapes.flatMap((one) => (one === first ? joined : one.choices ? [] : one));
}
