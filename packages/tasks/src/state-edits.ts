import { isJsonObject, type Json, type JsonObject } from "@proto/core";

type Path = (string | number)[];

/**
 * Sets the value at a path. Without a value, it removes that key of an object, or cuts an array off at
 * that index. Edits are stored, so a later release must still read them.
 */
export type Edit = [path: Path, value?: Json];

/** What makes `after` of `before`. It costs a step for each value, since equal texts are shared. */
export function editsBetween(before: Json | undefined, after: Json): Edit[] {
  const edits: Edit[] = [];
  const path: Path = [];
  const compareAt = (step: string | number, old: Json | undefined, now: Json) => {
    path.push(step);
    compare(old, now);
    path.pop();
  };
  const compare = (old: Json | undefined, now: Json) => {
    if (Array.isArray(old) && Array.isArray(now)) {
      if (now.length < old.length) edits.push([[...path, now.length]]);
      for (const [index, item] of now.entries()) compareAt(index, old[index], item ?? null);
    } else if (isJsonObject(old) && isPlain(now)) {
      for (const key of Object.keys(old))
        if (own(now, key) === undefined) edits.push([[...path, key]]);
      for (const [key, item] of Object.entries(now))
        if (item !== undefined) compareAt(key, own(old, key), item);
    } else if (old !== now) edits.push([[...path], now]);
  };
  compare(before, after);
  return edits;
}

/** Changes `state` itself, and returns it, or what replaces it. The edits' values are copied. */
export function applyEdits(state: Json, edits: readonly Edit[]): Json {
  const root = { state };
  for (const [path, value] of edits) {
    let holder = root as Record<string | number, Json>;
    let key: string | number = "state";
    for (const step of path) {
      holder = holder[key] as typeof holder;
      key = step;
    }
    if (value !== undefined) holder[key] = copyOf(value);
    else if (Array.isArray(holder)) holder.length = Number(key);
    else delete holder[key];
  }
  return root.state;
}

/** Unlike `structuredClone`, it shares the texts, which are most of a state. */
export function copyOf(value: Json): Json {
  if (Array.isArray(value)) return value.map(copyOf);
  if (!isJsonObject(value)) return value;
  const entries = Object.entries(value).map(([key, item = null]) => [key, copyOf(item)]);
  return Object.fromEntries(entries);
}

/** Anything else is set whole, and so is written, or refused, as JSON would have it. */
function isPlain(value: Json): value is JsonObject {
  return isJsonObject(value) && !("toJSON" in value) && !Object.hasOwn(value, "__proto__");
}

function own(object: JsonObject, key: string): Json | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}
