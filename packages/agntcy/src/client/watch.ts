import { type AgentEvent, type Following, sleep } from "@proto/core";
import { looksLikeOutage } from "@proto/core/internal";
import { ignore } from "../to-wire.js";
import { type RunOutput, waitSchema } from "../wire.js";
import type { Api } from "./api.js";
import type { OutputReader } from "./reader.js";

/** The pause after a wait that returned with the run still pending. */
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
export async function* watch(run: Watched, following: Following): AsyncGenerator<AgentEvent, Stop> {
  if (run.isOurs) return (yield* stream(run, following.signal)) ?? (await wait(run, following));
  const waiting = wait(run, following);
  if (run.canStream) {
    // The wait also settles when the turn is over.
    const settled = new AbortController();
    waiting.finally(() => settled.abort()).catch(ignore);
    yield* stream(run, settled.signal);
  }
  return await waiting;
}

/** Gives the stop, or nothing if that is left for the wait to find. */
async function* stream(
  run: Watched,
  signal: AbortSignal,
): AsyncGenerator<AgentEvent, Stop | undefined> {
  try {
    for await (const { id, output } of run.api.events(`${run.path}/stream`, run.lastId, signal)) {
      if (run.isOurs) run.lastId = id;
      if (output.type === "custom") yield* run.reader.readUpdate(output.update);
      else if (output.type !== "values" || output.status === "success")
        return { output, status: output.status };
      else yield* run.reader.read(output);
    }
  } catch (error) {
    // Our own stream is joined again. Otherwise the wait gets the same output, or says why it cannot.
    if (run.isOurs && looksLikeOutage(error)) throw error;
  }
  return undefined;
}

async function wait({ api, path }: Watched, { signal, reached }: Following): Promise<Stop> {
  for (;;) {
    const { run, output } = await api.get(`${path}/wait`, waitSchema, signal);
    const { status, updated_at: updatedAt } = run ?? {};
    if (output && status !== "pending") return { output, status, updatedAt };
    if (status === "success") return { output: { type: "result" }, status };
    if (status && status !== "pending") {
      const description = `"${api.name}" gave the status ${status}, and no output.`;
      return { output: { type: "error", description }, status };
    }
    reached();
    await sleep(pollMs, signal);
  }
}
