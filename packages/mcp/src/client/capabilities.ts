import { createHash } from "node:crypto";
import { type Context, isJsonObject, type Json, type JsonObject, stringifyJson } from "@proto/core";
import { at, tasksExtension } from "../wire.js";
import { mcpPeer } from "./requester.js";

/** The capabilities that we declare to a server, and a text that is the same for equal ones. */
export interface Declared {
  capabilities: JsonObject;
  key: string;
}

const nothing = declare({});
const forms = declare({ elicitation: { form: {} } });

/** What a server that everyone shares is told. A caller that lacks one of these refuses when asked. */
export const sharedCapabilities: JsonObject = { elicitation: { form: {} }, sampling: {} };

/** Returns what to declare for a caller: an MCP client's own capabilities, and for others, forms. */
export function declarer(passesRoots: boolean): (context: Context) => Declared {
  // A session has one such object for all its calls.
  const known = new WeakMap<JsonObject, Declared>();
  return (context) => {
    const own = mcpPeer(context)?.capabilities;
    if (!own) return context.canAsk ? forms : nothing;
    let declared = known.get(own);
    if (!declared) {
      // It is we who follow a server's tasks, so that extension is declared call by call.
      const { [tasksExtension]: _tasks, ...others } = extensionsOf(own);
      const extensions = Object.keys(others).length > 0 ? others : undefined;
      declared = declare({ ...own, extensions, roots: passesRoots ? own.roots : undefined });
      known.set(own, declared);
    }
    return declared;
  };
}

export function withTasks(capabilities: JsonObject): JsonObject {
  return { ...capabilities, extensions: { ...extensionsOf(capabilities), [tasksExtension]: {} } };
}

export function canBeAsked({ elicitation, sampling }: JsonObject): boolean {
  return Boolean(elicitation ?? sampling);
}

/** Whether a server may send this request to a client that declared `capabilities`. */
export function allows(capabilities: JsonObject, method: string): boolean {
  const [family = ""] = method.split("/", 1);
  // A form is declined rather than refused, which more servers take well.
  return family === "elicitation" || Boolean(at(capabilities, family));
}

/** A short text that is the same for equal values. */
export function digestOf(value: Json): string {
  const text = stringifyJson(value);
  return text.length <= 200 ? text : createHash("sha256").update(text).digest("base64");
}

function declare(capabilities: JsonObject): Declared {
  return { capabilities, key: digestOf(sorted(capabilities) ?? null) };
}

function sorted(value: Json | undefined): Json | undefined {
  if (!isJsonObject(value)) return value;
  const keys = Object.keys(value).sort();
  return Object.fromEntries(keys.map((key) => [key, sorted(value[key])]));
}

function extensionsOf({ extensions }: JsonObject): JsonObject {
  return isJsonObject(extensions) ? extensions : {};
}
