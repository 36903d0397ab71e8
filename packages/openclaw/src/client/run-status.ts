import type { Ending } from "@proto/core";
import { textIn, toEnding } from "../from-wire.js";
import * as wire from "../wire.js";
import type { GatewaySocket } from "./socket.js";

/** What a gateway can say of a run to a client that has missed some of its events. */
export interface RunStatus {
  /** Whether it has any trace of the run. */
  isKnown: boolean;
  /** Whether the session is at work, on this run or on one that it may be queued behind. */
  isBusy: boolean;
  /** The run's rows of the transcript. */
  rows: wire.Row[];
  /** What the stream may have had as the reply so far, from the last message alone to all of them. */
  snapshots: string[];
  /** The transcript has left out a reply of the run, or a part of one, for its size. */
  isTruncated: boolean;
  ending?: Ending;
}

/** The most that `chat.history` allows. By default it cuts a long reply short. */
const maxChars = 500_000;

export async function readStatus(
  socket: GatewaySocket,
  { sessionKey, runId }: { sessionKey: string; runId: string },
  signal: AbortSignal,
): Promise<RunStatus> {
  // In this order, the transcript holds all of a run that is said to have ended.
  const status = await socket.request(
    "agent.wait",
    { runId, timeoutMs: 0 },
    wire.runStatus,
    signal,
  );
  const { messages, inFlightRun, sessionInfo } = await socket.request(
    "chat.history",
    { sessionKey, maxChars },
    wire.history,
    signal,
  );
  const rows = messages.filter(
    (row) => row.__openclaw?.runId === runId || row.idempotencyKey?.split(":")[0] === runId,
  );
  const replies = rows.filter(({ role }) => role === "assistant");
  const isInFlight = inFlightRun?.runId === runId;
  const isBusy = isInFlight || sessionInfo?.hasActiveRun === true;

  let ending: Ending | undefined;
  if (status.endedAt !== undefined) {
    const { stopReason, error: errorMessage } = status;
    const isAborted = abortReasons.has(stopReason);
    const state = status.status === "ok" ? "final" : isAborted ? "aborted" : "error";
    ending = toEnding({ state, stopReason, errorMessage });
  } else if (!isInFlight && replies.at(-1)?.stopReason === "stop") {
    // The gateway forgets how a run ended after some minutes, and when it restarts.
    ending = toEnding({ state: replies.at(-1)?.openclawAbort ? "aborted" : "final" });
  }

  // `agent.wait` has the reply too, but cuts a long one short.
  const texts = replies.map(({ content }) => textIn(content)).filter(Boolean);
  const whole = texts.map((_, index) => texts.slice(-1 - index).join("\n\n"));
  const snapshots = ending ? whole : isInFlight ? [inFlightRun.text ?? ""] : [];
  // The placeholder for a large message does not name its run.
  const isTruncated = messages
    .slice(messages.findIndex((row) => rows.includes(row)))
    .some(({ role, __openclaw }) => role === "assistant" && __openclaw?.truncated);
  const isKnown = isInFlight || rows.length > 0 || !!ending;
  return { isKnown, isBusy, rows, snapshots, isTruncated, ending };
}

const abortReasons = new Set<string | undefined>(["rpc", "stop", "aborted", "timeout", "restart"]);
