// Just enough reading of a backend's JSON Schemas to tell what they ask for.

import { isJsonObject, type Json, type JsonObject } from "./json.js";
import { objectOf } from "./json-fields.js";

export interface SchemaField {
  name: string;
  /** Resolved, as by `resolveSchema`. */
  schema: JsonObject;
  isRequired: boolean;
}

/** References may form a circle. */
const maxDepth = 8;
const maxAlternatives = 64;

/** The forms that a schema within `root` allows, past local references and unions. */
export function alternativesOf(root: JsonObject, schema: Json | undefined): JsonObject[] {
  let forms = [objectOf(schema)];
  for (let depth = 0; depth < maxDepth; depth++)
    forms = forms.flatMap((form) => expand(root, form)).slice(0, maxAlternatives);
  return forms;
}

function expand(root: JsonObject, schema: JsonObject): JsonObject[] {
  const { $ref, anyOf, oneOf, allOf, type, properties } = schema;
  if (typeof $ref === "string" && $ref.startsWith("#/")) {
    const keys = $ref.split("/").map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
    const target = keys.slice(1).reduce<Json | undefined>((at, key) => objectOf(at)[key], root);
    return [isJsonObject(target) ? target : schema];
  }
  // Beside a type or fields, a union only adds constraints.
  if (type !== undefined || properties !== undefined) return [schema];
  // Pydantic 1 wraps a reference in an `allOf` of one.
  const members = anyOf ?? oneOf ?? (Array.isArray(allOf) && allOf.length === 1 && allOf);
  return Array.isArray(members) ? members.slice(0, maxAlternatives).map(objectOf) : [schema];
}

/** The first form of a schema within `root`, but for the `null` that makes it optional. */
export function resolveSchema(root: JsonObject, schema: Json | undefined): JsonObject {
  return alternativesOf(root, schema).find(({ type }) => type !== "null") ?? objectOf(schema);
}

export function hasType({ type }: JsonObject, wanted: string): boolean {
  return [type].flat().includes(wanted);
}

/** The fields of a resolved schema within `root`. */
export function fieldsOf(root: JsonObject, schema: JsonObject): SchemaField[] {
  const required = Array.isArray(schema.required) ? schema.required : [];
  return Object.entries(objectOf(schema.properties)).map(([name, field]) => ({
    name,
    schema: resolveSchema(root, field),
    isRequired: required.includes(name),
  }));
}
