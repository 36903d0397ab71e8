import { ProtoError } from "@proto/core";
import { within } from "../../within.js";
import type { AgentConnection, OpenSession } from "../agent-connection.js";

/** How long an agent gets to end a cancelled turn. The task engine waits a second longer for us. */
export const cancelGraceMs = 2000;
/** How much longer it gets where giving up on it loses a conversation's history. */
export const lateCancelMs = 10_000;
/** Another node takes the task over in four seconds, and a process can take two to stop. */
const takeOverGraceMs = 900;
const pollMs = 250;

/**
 * Stops the process of an agent that was told to leave a turn, unless `ended` comes in time. If the task
 * may go on elsewhere, that cannot wait. Otherwise it waits for the other turns in that process.
 */
export async function enforceCancel(
  agent: AgentConnection,
  session: OpenSession,
  ended: Promise<void>,
  reason: ProtoError,
): Promise<void> {
  const isCancel = reason.code === "cancelled";
  const isUrgent = reason.code === "unavailable" || reason.code === "shutdown";
  let hasEnded = false;
  const over = ended.then(() => (hasEnded = true));
  await within(isCancel ? cancelGraceMs : takeOverGraceMs, over);
  if (!hasEnded && isCancel && agent.holdsHistoryBeside(session)) await within(lateCancelMs, over);
  while (!hasEnded && !isUrgent && agent.isBusy) await within(pollMs, over);
  if (!hasEnded) await agent.stop("it went on with a turn that had been cancelled");
}

/** Why a turn was left: by its signal, or by its reader. */
export function reasonOf(signal: AbortSignal): ProtoError {
  return signal.aborted
    ? ProtoError.from(signal.reason, "cancelled")
    : new ProtoError("cancelled", "The turn was left.");
}
