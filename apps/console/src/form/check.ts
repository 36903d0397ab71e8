import { isJsonObject, type JsonObject } from "@proto/core";
import { formIssues, type Issue } from "@proto/core/internal";
import { type Draft, draftOf } from "./draft.js";
import type { Field } from "./field.js";
import { type Reading, readDraft } from "./read.js";
import { inPlainWords } from "./words.js";

const maxLinesAtField = 10;

/** A form's values, which are fit to send if it has no errors. Those are by place. */
export function checkDraft(schema: JsonObject, form: Field, draft: Draft) {
  const { reading, problems } = readDraft(form, draft);
  const values = reading.value ?? {};
  if (!isJsonObject(values))
    return { values: {}, errors: new Map([["", "Write a JSON object, in { }."], ...problems]) };

  const lines = new Map<string, Set<string>>();
  const fields = draft.kind === "json" ? readDraft(form, draftOf(form, values)).reading : reading;
  for (const { path, message } of issuesOf(schema, fields, values).map(inPlainWords)) {
    const { place, within } = locate(reading, path);
    const line = within.length > 0 ? `${within.join(".")}: ${message}` : message;
    lines.set(place, (lines.get(place) ?? new Set<string>()).add(line));
  }
  const errors = new Map<string, string>();
  for (const [place, all] of lines)
    errors.set(place, [...all].slice(0, maxLinesAtField).join("\n"));
  return { values, errors: new Map([...errors, ...problems]) };
}

/**
 * The schema decides, as it does in the gateway. But it finds fault with every member of a union, so
 * the shapes that were chosen explain.
 */
function issuesOf(schema: JsonObject, reading: Reading, values: JsonObject): Issue[] {
  const issues = formIssues(schema, values);
  if (issues.length === 0) return [];
  const { $defs, definitions } = schema;
  const ofChosen = formIssues({ ...reading.schema, $defs, definitions }, values);
  return ofChosen.length > 0 ? ofChosen : issues;
}

/** The field that is nearest to a part of the value, and the rest of the way from there. */
function locate(reading: Reading, path: Issue["path"]): { place: string; within: string[] } {
  const part = path.length > 0 ? reading.parts?.get(String(path[0])) : undefined;
  return part ? locate(part, path.slice(1)) : { place: reading.place, within: path.map(String) };
}
