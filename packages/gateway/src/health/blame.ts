import type { Caller, ProtoError } from "@proto/core";
import type { Connected } from "../backends/connected.js";

/** `unsure` is for what a backend that works also says, to some callers or of some requests. */
export type Blame = "backend" | "caller" | "unsure";

/** These take nothing from their caller, who therefore cannot get them wrong. */
export const describing = new Set(["describe", "listTools"]);

/** Many backends lack these, or fail at them, and do their work all the same. */
export const incidental = new Set([
  "countTokens",
  "native",
  "complete",
  "watch",
  "listResources",
  "listResourceTemplates",
  "listPrompts",
]);

/** Whether the backend is sent this caller's token, or credentials that the config has for it alone. */
export function hasOwnKey({ forward, keyedCallers }: Connected, { id }: Caller): boolean {
  return Boolean(forward?.token || keyedCallers?.includes(id));
}

/** What a failed call says of its backend. */
export function blameFor(
  { code, fault, isSpent, native }: ProtoError,
  method: string,
  caller: Caller,
  connected: Connected,
): Blame {
  if (code === "cancelled" || code === "shutdown" || isSpent) return "caller";
  if (method === "countTokens" && fault !== "key") return "caller";
  if (code === "unavailable" || code === "timeout") return "backend";
  if (hasOwnKey(connected, caller) || fault === "request") return "caller";
  if (fault === "key") return "backend";
  if (incidental.has(method)) return "caller";
  // A server's own error for one call is an answer, and many give one for a tool that they do not have.
  if (native && connected.backend.kind === "toolset" && !describing.has(method)) return "caller";
  // Without a fault, it is a limit of the gateway's own.
  if (code === "rate_limited" && fault !== "rate") return "caller";
  // A caller may have a login of its own, and a backend that is told who calls may turn some away.
  if (code === "unauthenticated" || connected.forward?.identity) return "unsure";
  if (describing.has(method)) return "backend";
  // It is the model's name, or else something that the request refers to.
  if (code === "not_found" && method === "generate") return "unsure";
  if (code === "invalid_config" || code === "rate_limited") return "backend";
  if (code !== "backend_failed" && code !== "internal") return "caller";
  // An agent that works also fails a task that cannot be done.
  return connected.backend.kind === "agent" ? "unsure" : "backend";
}
