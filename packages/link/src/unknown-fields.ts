// Fields on the wire that the model has no place for. They are kept in `native.PROTOCOL.fields`, and are
// written again by the same protocol. Nothing else of `native` crosses, in either direction: what
// another protocol's adapter reads there must not come from a peer that it has not checked.
import { isJsonObject, type Json, type JsonObject } from "@proto/core";
import type { ZodType } from "zod";

/** Adds to `parsed` the fields of `given` that its schema left out, at every depth. */
export function keepUnknown<Value>(parsed: Value, given: unknown, protocol: string): Value {
  eachPair(parsed as Json, given as Json, (known, whole) => {
    const unknown = Object.entries(whole).filter(([key]) => !Object.hasOwn(known, key));
    if (unknown.length > 0) known.native = { [protocol]: { fields: Object.fromEntries(unknown) } };
  });
  return parsed;
}

/** Adds to `parsed` the fields that were kept in `value`. None replaces one that it has. */
export function restoreUnknown<Value>(parsed: Value, value: unknown, protocol: string): Value {
  eachPair(parsed as Json, value as Json, (known, { native }) => {
    const own = isJsonObject(native) ? native[protocol] : undefined;
    if (!isJsonObject(own) || !isJsonObject(own.fields)) return;
    for (const [key, field] of Object.entries(own.fields))
      if (!Object.hasOwn(known, key))
        Object.defineProperty(known, key, { value: field, enumerable: true });
  });
  return parsed;
}

export function toWire<Value>(schema: ZodType<Value>, value: unknown, protocol: string): Value {
  return restoreUnknown(schema.parse(value), value, protocol);
}

/** Visits each object that parsing made, with its original. Free-form JSON is not copied, so is skipped. */
function eachPair(
  copy: Json | undefined,
  original: Json | undefined,
  visit: (copy: JsonObject, original: JsonObject) => void,
): void {
  if (copy === original) return;
  if (Array.isArray(copy) && Array.isArray(original)) {
    for (const [index, item] of copy.entries()) eachPair(item, original[index], visit);
  } else if (isJsonObject(copy) && isJsonObject(original)) {
    for (const [key, field] of Object.entries(copy)) eachPair(field, original[key], visit);
    visit(copy, original);
  }
}
