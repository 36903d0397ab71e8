import { type Ending, type ErrorCode, ProtoError } from "@proto/core";
import { protocolVersion, type WireError } from "./wire.js";

/** A request that the gateway read and refused. */
export function fromWireError(error: WireError, method: string, name: string): ProtoError {
  const native = { openclaw: { code: error.code, reason: error.details?.reason } };
  const advice = method === "connect" ? adviceFor(error) : undefined;
  const isTemporary = !advice && error.code === "UNAVAILABLE";
  const message = `"${name}" refused ${method}: ${error.message.replace(/\.?$/, ".")}`;
  const code = isTemporary ? "unavailable" : "backend_failed";
  const { retryAfterMs } = error;
  return new ProtoError(code, advice ? `${message} ${advice}` : message, { native, retryAfterMs });
}

/** Whether the gateway answered, as opposed to the connection failing. */
export const isRefusal = (error: unknown): error is ProtoError =>
  error instanceof ProtoError && error.native?.openclaw !== undefined;

/** What a person has to do about a failed handshake. None of these mends by trying again. */
function adviceFor({ details: { code = "", requestId } = {} }: WireError): string | undefined {
  if (code === "PAIRING_REQUIRED" || code === "AUTH_SCOPE_MISMATCH") {
    const command = `openclaw devices approve ${requestId ?? "REQUEST"}`;
    return `On its host, check \`openclaw devices list\` and run \`${command}\`. Then call again.`;
  }
  if (code === "PROTOCOL_MISMATCH") return `This client speaks protocol ${protocolVersion} only.`;
  if (code === "AUTH_RATE_LIMITED")
    return "Too many attempts have failed: check `token`, and wait.";
  if (code.startsWith("AUTH_")) return "Set `token` to the gateway's token or password.";
  if (code.startsWith("DEVICE_")) return "Remove the `identity` file to pair as a new device.";
  return undefined;
}

const runErrors = new Map<string | undefined, ErrorCode>([
  ["timeout", "timeout"],
  ["rate_limit", "rate_limited"],
  ["context_length", "too_large"],
]);

export function failedRun(message = "The run failed.", kind?: string): Ending {
  const error = { code: runErrors.get(kind) ?? "backend_failed", message };
  return { type: "end", outcome: kind === "refusal" ? "rejected" : "failed", error };
}
