import type { Schema } from "@cfworker/json-schema";
import { isJsonObject, type Json, type JsonObject, stringifyJson } from "@proto/core";
import { formIssues } from "@proto/core/internal";
import randexp from "randexp";
import { alternativesOf } from "./form/alternatives.js";
import { formats } from "./form/words.js";

/** Its types have the class under `default`, but the module is the class. */
const RandExp = randexp as unknown as typeof randexp.default;

/** A schema is a backend's, and may ask for more than anybody would read. */
const maxSteps = 2000;

/** Arguments that pass a tool's schema, unless none can be made up. */
export function exampleFor(schema: JsonObject): JsonObject | undefined {
  // What a schema suggests does not always pass it, and a tree with an item in each list has no end.
  return passing(schema, true) ?? passing(schema, false);
}

function passing(schema: JsonObject, isAmple: boolean): JsonObject | undefined {
  // A bound may be a `bigint`, which sums do not take.
  const root: Schema = JSON.parse(stringifyJson(schema));
  try {
    const value = new Sampler(root, isAmple).sample({ type: "object", ...root });
    const passes = isJsonObject(value) && formIssues(schema, value).length === 0;
    return passes ? value : undefined;
  } catch {
    // The schema is broken, or asks for too much.
    return undefined;
  }
}

class Sampler {
  readonly #root: Schema;
  /** It takes the values that the schema suggests, and leaves no list empty. */
  readonly #isAmple: boolean;
  #steps = 0;

  constructor(root: Schema, isAmple: boolean) {
    this.#root = root;
    this.#isAmple = isAmple;
  }

  /** `index` tells the items of a list apart. */
  sample(given: Schema | boolean | undefined, index = 0): Json {
    const schema = this.#first(given);
    if (schema.const !== undefined) return schema.const;
    const suggested = schema.examples?.[index] ?? schema.example ?? schema.default;
    if (this.#isAmple && suggested != null) return suggested;
    if (schema.enum) return schema.enum[index % schema.enum.length];
    switch (schema.type ?? (schema.properties ? "object" : "string")) {
      case "object": {
        const names = new Set(schema.required);
        for (const name of Object.keys(schema.properties ?? {}))
          if (names.size < (schema.minProperties ?? 0)) names.add(name);
        const fieldOf = (name: string) => schema.properties?.[name] ?? schema.additionalProperties;
        return Object.fromEntries(
          [...names].map((name) => [name, this.sample(fieldOf(name), index)]),
        );
      }
      case "array":
        return this.#list(schema);
      case "string":
        return this.#text(schema, index);
      case "integer":
      case "number":
        return numberFor(schema, index);
      case "boolean":
        return index > 0;
      default:
        return null;
    }
  }

  /** The first thing that a schema allows, and null only if there is no other. */
  #first(given: Schema | boolean | undefined): Schema {
    const all = alternativesOf(this.#root, isJsonObject(given) ? given : {});
    this.#spend(Math.max(all.length, 1));
    return all.find(({ type }) => type !== "null") ?? { type: "null" };
  }

  #list(schema: Schema): Json[] {
    const { items, minItems = 0, maxItems = 1 } = schema;
    const fixed = schema.prefixItems ?? (Array.isArray(items) ? items : []);
    const rest = Array.isArray(items) ? undefined : items;
    // An item shows what belongs there.
    const shown = rest && this.#isAmple ? Math.min(maxItems, 1) : 0;
    const length = Math.max(minItems, fixed.length, shown);
    this.#spend(length);
    return Array.from({ length }, (_, index) => this.sample(fixed[index] ?? rest, index));
  }

  #text({ format = "", pattern, minLength = 0, maxLength }: Schema, index: number): string {
    this.#spend(minLength);
    const known = formats.get(format);
    if (known) return known.example;
    const word = `${index > 0 ? index : ""}example`.padEnd(minLength, "x").slice(0, maxLength);
    if (pattern === undefined) return word;
    // No text has this ending, so a match shows a pattern that cannot be checked, such as a lookahead.
    if (matches(`(?:${pattern})\\b\\B`, word)) throw new RangeError("It cannot be checked.");
    if (matches(pattern, word)) return word;
    const matching = new RandExp(pattern);
    for (let more = index; ; more++) {
      this.#spend(1);
      matching.randInt = (least, most) => {
        const chosen = Math.min(least + more, most);
        this.#spend(chosen + 1);
        return chosen;
      };
      const text = matching.gen();
      if (text.length >= Math.max(minLength, 1)) return text;
    }
  }

  #spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > maxSteps) throw new RangeError("The example would be too large.");
  }
}

/** As the gateway checks it. A `RegExp` of a backend's pattern might never finish. */
const matches = (pattern: string, text: string) =>
  formIssues({ properties: { text: { pattern } } }, { text }).length === 0;

/** The number nearest to 1 that is within the bounds. */
function numberFor(schema: Schema, index: number): number {
  const { minimum = -Infinity, maximum = Infinity, multipleOf: step = 1 } = schema;
  const above = typeof schema.exclusiveMinimum === "number" ? schema.exclusiveMinimum : -Infinity;
  const below = typeof schema.exclusiveMaximum === "number" ? schema.exclusiveMaximum : Infinity;
  const least = Math.max(Math.ceil(minimum / step), Math.floor(above / step) + 1);
  const most = Math.min(Math.floor(maximum / step), Math.ceil(below / step) - 1);
  if (least > most) return (Math.max(minimum, above) + Math.min(maximum, below)) / 2;
  return Math.min(Math.max(least, 1) + index, most) * step;
}
