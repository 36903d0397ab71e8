import { isJsonObject, type Json, type JsonObject } from "@proto/core";
import { objectOf, omit } from "@proto/core/internal";
import { keys } from "../conventions.js";
import { leftovers } from "../native.js";

// Protobuf's JSON numbers are doubles, so an integer past 2^53 goes as a string of digits. A data
// part lists those strings' JSON Pointers in its metadata, and so the next hop can restore them.

function mapLeaves(value: Json, change: (leaf: Json, at: string) => Json, at = ""): Json {
  if (typeof value !== "object" || value === null) return change(value, at);
  const below = (key: string | number, field: Json = null) =>
    mapLeaves(field, change, `${at}/${`${key}`.replaceAll("~", "~0").replaceAll("/", "~1")}`);
  if (Array.isArray(value)) return value.map((item, index) => below(index, item));
  const entries = Object.entries(value).filter(([, field]) => field !== undefined);
  return Object.fromEntries(entries.map(([key, field]) => [key, below(key, field)]));
}

/** Changes each data part of a request or a reply, in either version. */
function mapDataParts(
  value: Json | undefined,
  change: (part: JsonObject) => Json,
): Json | undefined {
  if (Array.isArray(value)) return value.map((item) => mapDataParts(item, change) ?? null);
  if (!isJsonObject(value)) return value;
  if (value.data !== undefined) return change(value);
  const entries = Object.entries(value).map(([key, field]) => [
    key,
    key === "metadata" || key === "params" ? field : mapDataParts(field, change),
  ]);
  return Object.fromEntries(entries);
}

export function markIntegers(message: Json | undefined): Json | undefined {
  return mapDataParts(message, (part) => {
    const pointers: string[] = [];
    mapLeaves(part.data ?? null, (leaf, at) => typeof leaf === "bigint" && pointers.push(at));
    if (pointers.length === 0) return part;
    return { ...part, metadata: { ...objectOf(part.metadata), [keys.integers]: pointers } };
  });
}

export function restoreIntegers(message: Json): Json {
  const restored = mapDataParts(message, (part) => {
    const marked = objectOf(part.metadata)[keys.integers];
    if (!Array.isArray(marked)) return part;
    const pointers = new Set(marked);
    const data = mapLeaves(part.data ?? null, (leaf, at) =>
      pointers.has(at) && typeof leaf === "string" && /^-?\d{1,1000}$/.test(leaf)
        ? BigInt(leaf)
        : leaf,
    );
    return { ...part, data, metadata: leftovers(omit(objectOf(part.metadata), keys.integers)) };
  });
  return restored ?? null;
}
