import { setTimeout as sleep } from "node:timers/promises";
import { type AgentEvent, ProtoError } from "@proto/core";
import { ignore } from "../creation.js";
import { type RunOutput, waitSchema } from "../wire.js";
import type { Api } from "./api.js";
import { type OutputReader, readUpdate } from "./reader.js";

/** The pause after each failure in a row. After the last, the run is given up. */
const retryDelaysMs = [100, 500, 2000, 5000, 10_000, 15_000];
/** A wait that lasted this long was cut by a proxy, and is no sign that the server is down. */
const longWaitMs = 10_000;
const pollMs = 250;

/** Where a run has stopped: at its result, an interrupt or an error. */
export type Stop = { output: RunOutput; status: unknown; updatedAt?: string | null };

export interface Watched {
  api: Api;
  path: string;
  reader: OutputReader;
  canStream: boolean;
  /** It is served by this package, whose stream always gives the output so far, and the stop. */
  isOurs: boolean;
  /** The last event that was read from such a stream. */
  lastId?: string;
}

/**
 * Follows a run to its next stop. Another server's stream replays nothing, and may never end if the
 * run stopped just before it was joined. So there the wait decides, and the stream only shows progress.
 */
export async function* watch(run: Watched, outer: AbortSignal): AsyncGenerator<AgentEvent, Stop> {
  const done = new AbortController();
  const settled = new AbortController();
  const signal = AbortSignal.any([outer, done.signal]);
  try {
    if (run.isOurs) return (yield* progress(run, signal)) ?? (await waitOut(run, signal));
    const waiting = waitOut(run, signal);
    waiting.finally(() => settled.abort()).catch(ignore);
    if (run.canStream) yield* progress(run, AbortSignal.any([signal, settled.signal]));
    return await waiting;
  } finally {
    done.abort();
  }
}

/** Gives the stop, or nothing if the stream fails or ends before that. */
async function* progress(
  run: Watched,
  signal: AbortSignal,
): AsyncGenerator<AgentEvent, Stop | undefined> {
  try {
    for await (const { id, output } of run.api.events(`${run.path}/stream`, run.lastId, signal)) {
      if (run.isOurs) run.lastId = id;
      if (output.type === "custom") yield* readUpdate(output.update, run.isOurs);
      else if (output.type !== "values" || output.status === "success")
        return { output, status: output.status };
      else yield* run.reader.read(output);
    }
  } catch {
    // The wait gets the same output, or says why it cannot.
  }
  return undefined;
}

async function waitOut({ api, path }: Watched, signal: AbortSignal): Promise<Stop> {
  for (let failures = 0; ; ) {
    const startedAt = performance.now();
    let delayMs: number | undefined = pollMs;
    try {
      const { run, output } = await api.get(`${path}/wait`, waitSchema, signal);
      const { status, updated_at: updatedAt } = run ?? {};
      if (output && status !== "pending") return { output, status, updatedAt };
      if (status === "success") return { output: { type: "result" }, status };
      if (status && status !== "pending") {
        const description = `"${api.name}" gave the status ${status}, and no output.`;
        return { output: { type: "error", description }, status };
      }
      failures = 0;
    } catch (error) {
      if (performance.now() - startedAt > longWaitMs) failures = 0;
      const mayPass = ["unavailable", "timeout", "rate_limited"].includes(
        ProtoError.from(error).code,
      );
      delayMs = mayPass ? retryDelaysMs[failures++] : undefined;
      if (delayMs === undefined) throw error;
    }
    await sleep(delayMs, undefined, { signal });
  }
}
