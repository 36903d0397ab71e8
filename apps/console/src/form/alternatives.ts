import { isJsonObject, type Json, type JsonObject } from "@proto/core";
import { objectOf, objectsOf, omit } from "@proto/core/internal";

/** References may form a circle, and each union multiplies what is around it. */
const maxSteps = 2000;
const maxDepth = 16;

const shaping = ["type", "properties", "items", "const", "enum", "$ref", "allOf", "anyOf", "oneOf"];

export const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);

/**
 * What a schema within `root` allows, each with at most one type, and with its references and `allOf`
 * merged in. There are none if they are too many to tell.
 */
export function alternativesOf(root: JsonObject, given: JsonObject): JsonObject[] {
  let steps = 0;

  function expand(schema: JsonObject, depth: number): JsonObject[] {
    if (++steps > maxSteps || depth > maxDepth) return [];
    const deeper = (part: JsonObject) => expand(part, depth + 1);
    const unionKey = schema.anyOf ? "anyOf" : "oneOf";
    const members = objectsOf(schema[unionKey]);
    // Members such as `{required: ["id"]}` only constrain what the schema has already.
    const isUnion = members.some((member) => shaping.some((key) => key in member));

    const factors = objectsOf(schema.allOf).map(deeper);
    if (typeof schema.$ref === "string") factors.push(deeper(targetOf(root, schema.$ref)));
    if (isUnion) factors.push(members.flatMap(deeper));
    const own = omit(schema, "$ref", "allOf", ...(isUnion ? [unionKey, "title"] : []));

    let merged = byType(own);
    for (const factor of factors) {
      steps += merged.length * factor.length;
      if (steps > maxSteps) return [];
      merged = merged.flatMap((outer) =>
        factor.filter((inner) => agree(inner, outer)).map((inner) => merge(inner, outer)),
      );
    }
    return merged;
  }

  const alternatives = expand(given, 0);
  return steps > maxSteps ? [] : alternatives;
}

/** A reference that leads out of the schema, or nowhere, allows anything. */
function targetOf(root: JsonObject, reference: string): JsonObject {
  if (!/^#(\/|$)/.test(reference)) return {};
  let target: Json | undefined = root;
  for (const step of reference.split("/").slice(1)) {
    const key = decoded(step).replaceAll("~1", "/").replaceAll("~0", "~");
    target = Array.isArray(target) ? target[Number(key)] : objectOf(target)[key];
  }
  return objectOf(target);
}

function decoded(step: string): string {
  try {
    return decodeURIComponent(step);
  } catch {
    return step;
  }
}

function byType(schema: JsonObject): JsonObject[] {
  if (schema.type === undefined) return [schema];
  if (schema.enum !== undefined || schema.const !== undefined) return [omit(schema, "type")];
  const types = new Set([schema.type, schema.nullable === true ? "null" : []].flat());
  return [...types].map((type) => ({ ...schema, type }));
}

function agree({ type: a }: JsonObject, { type: b }: JsonObject): boolean {
  const isNumeric = (type: Json) => type === "number" || type === "integer";
  return a === undefined || b === undefined || a === b || (isNumeric(a) && isNumeric(b));
}

function merge(inner: JsonObject, outer: JsonObject): JsonObject {
  const merged = { ...inner, ...outer };
  if (inner.required && outer.required)
    merged.required = [...listOf(inner.required), ...listOf(outer.required)];
  if (isJsonObject(inner.properties) && isJsonObject(outer.properties)) {
    const properties = new Map(Object.entries(outer.properties));
    for (const [name, schema = {}] of Object.entries(inner.properties)) {
      const other = properties.get(name);
      properties.set(name, other === undefined ? schema : { allOf: [other, schema] });
    }
    merged.properties = Object.fromEntries(properties);
  }
  return merged;
}
