import { isJsonObject, type Json, type JsonObject } from "@proto/core";

type Value = Json | undefined;

/**
 * One shape of JSON in 1.0 and in another version. Both ways keep the fields that they do not know,
 * and let a value of the wrong type through, since the 1.0 schemas check what has been read.
 */
export interface Mapping {
  /** To 1.0. */
  read(theirs: Value): Value;
  /** From 1.0. */
  write(ours: Value): Value;
}

export const same: Mapping = { read: (value) => value, write: (value) => value };

export function object(
  ways: Partial<Record<keyof Mapping, (value: JsonObject) => Value>>,
): Mapping {
  const { read, write } = ways;
  return {
    read: (value) => (read && isJsonObject(value) ? read(value) : value),
    write: (value) => (write && isJsonObject(value) ? write(value) : value),
  };
}

/** The steps are given in the order of writing. */
export function chain(...steps: Mapping[]): Mapping {
  return {
    read: (value) => steps.reduceRight((last, step) => step.read(last), value),
    write: (value) => steps.reduce((last, step) => step.write(last), value),
  };
}

export function list(item: Mapping): Mapping {
  const each = (way: keyof Mapping) => (value: Value) =>
    Array.isArray(value) ? value.map((one) => item[way](one) ?? null) : value;
  return { read: each("read"), write: each("write") };
}

/** An object of which these fields differ. */
export function fields(shape: Record<string, Mapping>): Mapping {
  const entries = Object.entries(shape);
  const each = (way: keyof Mapping) => (value: JsonObject) => {
    const mapped = { ...value };
    for (const [key, field] of entries) if (key in value) mapped[key] = field[way](value[key]);
    return mapped;
  };
  return object({ read: each("read"), write: each("write") });
}

export function renamed(ours: string, theirs: string): Mapping {
  const move =
    (from: string, to: string) =>
    ({ [from]: moved, ...rest }: JsonObject) =>
      moved === undefined ? rest : { ...rest, [to]: moved };
  return object({ read: move(theirs, ours), write: move(ours, theirs) });
}

/** The values of an enum, ours as the keys. */
export function enumNames(names: Record<string, string>): Mapping {
  const pairs = Object.entries(names);
  return {
    read: (value) => pairs.find(([, theirs]) => theirs === value)?.[0] ?? value,
    write: (value) => pairs.find(([ours]) => ours === value)?.[1] ?? value,
  };
}
