import { stringifyJson } from "@proto/core";
import { useEffect, useState } from "preact/hooks";
import { parse } from "./api.js";
import { useMe } from "./hooks.js";

const prefix = `proto-kept:${location.pathname}:`;

/** It is replaced at sign-out, so that work that ends later keeps nothing. */
let kept = new Map<string, unknown>();
const changes = new EventTarget();

/** Sets a value, or makes the next of the last. `undefined` removes it. */
type Keep<Value> = (next: Value | undefined | ((last: Value) => Value)) => void;

/**
 * State that outlives leaving the view, and a reload. Each tab and caller has its own. It is JSON.
 * `toStored` gives the part of a value that may be written to storage, which is all that a reload has.
 */
export function useKept<Value>(
  name: string,
  initial: Value,
  toStored = (value: NonNullable<Value>): Value => value,
): [Value, Keep<Value>] {
  const place = `${prefix}${JSON.stringify(useMe().id)}:${name}`;
  const values = kept;
  const read = () => {
    if (!values.has(place)) values.set(place, load(place));
    return (values.get(place) ?? initial) as Value;
  };
  const value = read();
  const [, setShown] = useState<unknown>(values.get(place));
  useEffect(() => {
    const show = () => setShown(() => values.get(place));
    show();
    changes.addEventListener(place, show);
    return () => changes.removeEventListener(place, show);
  }, [place, values]);

  const keep: Keep<Value> = (next) => {
    if (values !== kept) return;
    const value = next instanceof Function ? next(read()) : next;
    values.set(place, value);
    save(place, value && toStored(value));
    setShown(() => values.get(place));
    changes.dispatchEvent(new Event(place));
  };
  return [value, keep];
}

export function forgetAllKept(): void {
  kept = new Map();
  for (const place of Object.keys(sessionStorage))
    if (place.startsWith(prefix)) sessionStorage.removeItem(place);
}

function load(place: string): unknown {
  const text = sessionStorage.getItem(place);
  return text === null ? undefined : parse(text);
}

function save(place: string, value: unknown): void {
  sessionStorage.removeItem(place);
  try {
    if (value !== undefined) sessionStorage.setItem(place, stringifyJson(value));
  } catch {
    // The storage is full, so this lasts until a reload.
  }
}
