import { isJsonObject, type Sample } from "@proto/core";
import { readRpc } from "@proto/wire/internal";
import { sessionHeader, versionHeader } from "./headers.js";
import { isModern } from "./wire.js";

const ownMethods =
  /^(tools|resources|prompts|completion|logging|sampling|roots|subscriptions|notifications)\/|^server\/discover$/;
/** Methods that other protocols on JSON-RPC have too. */
const sharedMethods = /^(initialize|ping|elicitation\/create|tasks\/(get|list|cancel))$/;

export function detect({ json, headers }: Sample): "certain" | "possible" | undefined {
  if (headers?.[sessionHeader] ?? headers?.[versionHeader]) return "certain";
  const message = readRpc(json);
  if (message.kind === "invalid") return undefined;
  if (message.kind === "error") return "possible";

  const fields = message.kind === "result" ? message.result : (message.params ?? {});
  if (!isJsonObject(fields)) return undefined;
  const { protocolVersion } = fields;
  if (message.kind === "result" || message.method === "initialize") {
    // Our revisions are dates. Others that shake hands this way count theirs.
    if (protocolVersion !== undefined) {
      return typeof protocolVersion === "string" ? "certain" : undefined;
    }
  }
  if (message.kind === "result") {
    const isOurs = "resultType" in fields || [fields.content, fields.tools].some(Array.isArray);
    return isOurs ? "certain" : undefined;
  }
  if (isModern(fields) || ownMethods.test(message.method)) return "certain";
  return sharedMethods.test(message.method) ? "possible" : undefined;
}
