import { isJsonObject, type Json, type JsonObject, type Warning } from "@proto/core";
import * as z from "zod";
import { ModelError } from "./errors.js";

/** The schema of any object, which is neither looked into nor copied. */
export const anyObject = z.custom<JsonObject>(isJsonObject, "expected an object");

/** A request's fields, checked. Throws `invalid_request`, which names the first that is wrong. */
export function checked<Value>(schema: z.ZodType<Value>, body: Json | undefined): Value {
  const { data, error } = schema.safeParse(body);
  if (!error) return data;
  const [{ path = [], message = "" } = {}] = error.issues;
  throw invalid(path.join("."), message);
}

export function invalid(param: string, problem: string): ModelError {
  return new ModelError("invalid_request", param ? `${param}: ${problem}` : problem, { param });
}

/** The text of a field that has to be there. `at` is where its holder is. */
export function needText(holder: JsonObject, key: string, at: string): string {
  const value = holder[key];
  if (typeof value === "string") return value;
  throw invalid(`${at}.${key}`, "expected text");
}

/** A caller can make up any number of fields. */
const maxLosses = 50;

/** What of a request has no neutral form, and so is lost unless its model speaks the same format. */
export class Losses {
  readonly warnings: Warning[] = [];
  /** Why the request cannot be translated at all, if it cannot. */
  required?: string;

  add(feature: string): void {
    if (this.warnings.length >= maxLosses) return;
    if (this.warnings.some((one) => one.feature === feature)) return;
    this.warnings.push({
      feature,
      message: `"${feature}" is left out: the model has no such thing.`,
    });
  }

  /** Each field of `body` that is set, and not among `known`. */
  addOthers(body: JsonObject, known: ReadonlySet<string>): void {
    for (const [key, value] of Object.entries(body))
      if (value != null && !known.has(key)) this.add(key);
  }

  /** Without this, the reply would be the answer to another question. */
  refuse(feature: string): void {
    this.required ??= `${feature} works only with a model that speaks this same API.`;
  }
}
