import {
  dereference,
  format,
  type OutputUnit,
  type SchemaDraft,
  type Schema as Subschema,
  validate,
} from "@cfworker/json-schema";
import { ProtoError } from "../errors.js";
import { type JsonObject, stringifyJson } from "../json.js";
import type { Issue } from "./issues.js";
import { compilePattern, type Test } from "./pattern.js";

/** Finding repeats takes a step for each pair of items. This is one list of 5,000. */
const maxPairs = 25_000_000;
/** References can double the work at each level, so their number is bounded by the value's size. */
const references = { spare: 10_000, perValue: 100 };
/** In anything larger, the search stops at the first mistake. */
const maxValuesForAllIssues = 1000;

/** These only say that a part has a mistake, which is reported too. */
const wrappers = /^(\$ref|allOf|if|(\w*[pP]roperties|\w*[iI]tems))$/;
const bounds = /^(min|max|unique)/;
const types = /^(string|number|integer|boolean|object|array|null)$/;

/**
 * Makes a function that lists where a value departs from a JSON Schema. No value makes it slow.
 * A schema that `isForeign` is a peer's: whatever in it cannot be checked safely is left to that peer.
 */
export function compileJsonSchema(
  given: JsonObject,
  { isForeign = false, checksFormats = true } = {},
): (value: unknown) => Issue[] {
  // The validator writes on its schema, and takes no `bigint`.
  const schema: Subschema = JSON.parse(stringifyJson(given));
  const lookup = dereference(schema);
  const parts = [...new Set(Object.values(lookup))].filter((part) => typeof part === "object");
  const patterns: Record<string, Test> = {};
  for (const part of parts) {
    if (part.$ref !== undefined && !(`${part.__absolute_ref__}` in lookup)) {
      if (!isForeign) throw new Error(`Its reference "${part.$ref}" leads nowhere.`);
      part.$ref = undefined;
    }
    if (isForeign) forgive(part);
    if (!checksFormats) part.format = undefined;
    // No standard has this format, and the validator's test of it takes seconds for 30 letters.
    if (part.format === "url") part.format = "uri";
    if (typeof part.pattern !== "string") continue;
    // The validator's own patterns backtrack, so each goes to it as a format.
    const name = `/${part.pattern}/`;
    patterns[name] ??= compilePattern(part.pattern, isForeign);
    part.pattern = undefined;
    part.allOf = [...(part.allOf ?? []), { format: name }];
  }
  const keyed = parts.flatMap((part) => keyPatterns(part, isForeign));
  const seeksRepeats = parts.some(({ uniqueItems }) => uniqueItems);

  return (value) => {
    const { plain, size, pairs, keys } = survey(value);
    if (seeksRepeats && pairs > maxPairs)
      return [{ path: [], message: "Its lists are too long to be checked for repeats." }];
    for (const spellOut of keyed) spellOut(keys);
    const known = limited(lookup, references.spare + references.perValue * size);
    Object.assign(format, patterns);
    try {
      const stopsEarly = size > maxValuesForAllIssues;
      return toIssues(validate(plain, schema, draftOf(schema), known, stopsEarly).errors);
    } catch (error) {
      // A keyword has a value of the wrong kind, which is no fault of what is being checked.
      if (isForeign && error instanceof TypeError) return [];
      return [{ path: [], message: `It could not be checked: ${ProtoError.from(error).message}` }];
    } finally {
      for (const name of Object.keys(patterns)) delete format[name];
    }
  };
}

/** Peers write schemas that they never check by, and no value might fit one as it is written. */
function forgive(part: Subschema): void {
  const named = [part.type ?? []].flat();
  if (named.some((type) => !types.test(type))) part.type = undefined;
  else if (part.nullable === true && named.length > 0) part.type = [...named, "null"];
  for (const bound of ["exclusiveMinimum", "exclusiveMaximum"] as const)
    if (typeof part[bound] === "boolean") part[bound] = undefined;
  // Alternatives often overlap, and more so without their formats.
  if (Array.isArray(part.oneOf)) part.allOf = [...(part.allOf ?? []), { anyOf: part.oneOf }];
  part.oneOf = undefined;
}

/** The value as the validator takes it, and what checking it will cost. */
function survey(value: unknown) {
  const keys = new Set<string>();
  let size = 0;
  let pairs = 0;
  const plain: unknown = JSON.parse(stringifyJson(value) ?? "null", function (key, item) {
    size++;
    if (!Array.isArray(this)) keys.add(key);
    if (Array.isArray(item)) pairs += item.length ** 2;
    return item;
  });
  return { plain, size, pairs, keys };
}

/** Before each check, `patternProperties` is rewritten to name the value's keys that match. */
function keyPatterns(part: Subschema, isForeign: boolean): ((keys: Set<string>) => void)[] {
  if (!part.patternProperties) return [];
  const rules = Object.entries(part.patternProperties).map(([pattern, schema]) => ({
    test: compilePattern(pattern, isForeign),
    schema,
  }));
  const literal = (key: string) => key.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const spellOut = (keys: Set<string>) => {
    const entries = rules.flatMap(({ test, schema }, index) => {
      const names = [...keys].filter(test).map(literal);
      return names.length > 0 ? [[`^(?<rule${index}>${names.join("|")})$`, schema]] : [];
    });
    part.patternProperties = Object.fromEntries(entries);
  };
  return [spellOut];
}

function limited<Table extends object>(table: Table, reads: number): Table {
  let left = reads;
  return new Proxy(table, {
    get(target, key) {
      if (left-- < 0) throw new Error("Its schema refers to itself too often.");
      return Reflect.get(target, key);
    },
  });
}

function draftOf({ $schema }: Subschema): SchemaDraft {
  if (/draft-04/.test(`${$schema}`)) return "4";
  return /draft-0[67]/.test(`${$schema}`) ? "7" : "2020-12";
}

function toIssues(errors: readonly OutputUnit[]): Issue[] {
  const causes = errors.filter(({ keyword }) => !wrappers.test(keyword) || bounds.test(keyword));
  // A property with a mistake is also reported as one that the schema does not have.
  const faulty = new Set(
    errors
      .filter(({ keyword }) => keyword !== "false")
      .map(({ instanceLocation }) => instanceLocation),
  );
  return causes
    .filter(({ keyword, instanceLocation }) => keyword !== "false" || !faulty.has(instanceLocation))
    .map(({ keyword, instanceLocation, error }) => ({
      path: instanceLocation.split("/").slice(1).map(fromPointer),
      message: keyword === "false" ? "It is not allowed." : inOurWords(keyword, error),
    }));
}

function inOurWords(keyword: string, error: string): string {
  // The validator words these two as it does `minimum` and `minProperties`.
  if (keyword === "exclusiveMinimum") return error.replace("less than", "less than or equal to");
  if (keyword === "maxProperties")
    return error.replace("Instance does not have at least", "The value has more than");
  return error.replace(/^Instance/, "The value").replace(/format "(\/.*\/)"/s, "the pattern $1");
}

function fromPointer(step: string): string {
  return decodeURI(step).replaceAll("~1", "/").replaceAll("~0", "~");
}
