import type { Adapter } from "@proto/core";
import { objectOf } from "@proto/core/internal";
import { readRpc } from "@proto/wire/internal";

const ownMethods =
  /^(session\/|terminal\/|fs\/(read|write)_text_file$|\$\/cancel_request$|elicitation\/complete$)/;

/** MCP has `initialize` and `elicitation/create` too, with a date for a version and no sessions. */
export const detect: NonNullable<Adapter["detect"]> = ({ json }) => {
  const rpc = readRpc(json);
  if (rpc.kind === "invalid" || rpc.kind === "error") return undefined;
  if (rpc.kind === "result") {
    const { protocolVersion, stopReason, role, sessionId, outcome } = objectOf(rpc.result);
    if (typeof protocolVersion === "number") return "certain";
    // The result of MCP's sampling has a stop reason as well, beside a role.
    if (typeof stopReason === "string" && role === undefined) return "certain";
    return (sessionId ?? objectOf(outcome).outcome) === undefined ? undefined : "possible";
  }
  const { protocolVersion, sessionId, methodId } = rpc.params ?? {};
  switch (rpc.method) {
    case "initialize":
      if (protocolVersion === undefined) return "possible";
      return typeof protocolVersion === "number" ? "certain" : undefined;
    case "elicitation/create":
      return sessionId === undefined ? undefined : "certain";
    case "authenticate":
      return methodId === undefined ? undefined : "certain";
    default:
      return ownMethods.test(rpc.method) ? "certain" : undefined;
  }
};
