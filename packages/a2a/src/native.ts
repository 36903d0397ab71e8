import type { JsonObject, Native } from "@proto/core";

// `native.a2a` holds the fields of an object that the neutral model has no place for, under their
// own names. Those of a neighbouring object, such as a message's request, go under a `$` key.

/** Fields that A2A defines, and that some writers spell out when they are empty. */
const collections = new Set([
  "metadata",
  "extensions",
  "referenceTaskIds",
  "acceptedOutputModes",
  "tags",
  "examples",
  "inputModes",
  "outputModes",
]);

/** The fields that say something, or nothing if none does. */
export function leftovers(fields: JsonObject | undefined): JsonObject | undefined {
  let kept: JsonObject | undefined;
  for (const key in fields) {
    const value = fields[key];
    if (value === undefined || (collections.has(key) && Object.keys(value ?? {}).length === 0))
      continue;
    kept ??= {};
    kept[key] = value;
  }
  return kept;
}

/** To be spread into a neutral object. */
export function keep(fields: JsonObject): { native?: Native } {
  const a2a = leftovers(fields);
  return a2a ? { native: { a2a } } : {};
}

/** What `keep` kept. */
export function kept(holder: { native?: Native } | undefined): JsonObject {
  return holder?.native?.a2a ?? {};
}
