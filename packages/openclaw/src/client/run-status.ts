import type { Ending } from "@proto/core";
import { textIn, toEnding } from "../from-wire.js";
import * as wire from "../wire.js";
import type { Link } from "./socket.js";

/** What a gateway can say of a run to a client that has missed some of its events. */
export interface Survey {
  /** Whether it has any trace of the run. */
  isKnown: boolean;
  /** Whether the session is at work, on this run or on one that it may be queued behind. */
  isBusy: boolean;
  /** The run's rows of the transcript. */
  rows: wire.Row[];
  /** The ways in which the stream may have put the reply so far, the likeliest first. */
  readings: string[];
  ending?: Ending;
}

/** The most that `chat.history` allows. By default it cuts a long reply short. */
const maxChars = 500_000;

export async function survey(
  link: Link,
  { sessionKey, runId }: { sessionKey: string; runId: string },
  signal: AbortSignal,
): Promise<Survey> {
  // In this order, the transcript holds all of a run that is said to have ended.
  const status = await link.request("agent.wait", { runId, timeoutMs: 0 }, wire.runStatus, signal);
  const { messages, inFlightRun, sessionInfo } = await link.request(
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
  const readings = ending ? whole : isInFlight ? [inFlightRun.text ?? ""] : [];
  return { isKnown: isInFlight || rows.length > 0 || !!ending, isBusy, rows, readings, ending };
}

const abortReasons = new Set<string | undefined>(["rpc", "stop", "aborted", "timeout", "restart"]);
