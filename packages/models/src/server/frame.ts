import { type JsonObject, stringifyJson } from "@proto/core";

/** A server-sent event that is named for its body's `type`. Anthropic's SDK skips one with no name. */
export function namedFrame(body: JsonObject, event = body.type): string {
  return `event: ${`${event}`.replace(/[\r\n]/g, "")}\ndata: ${stringifyJson(body)}\n\n`;
}
