import { getAgent, getDescriptor, searchAgents } from "./agents.js";
import type { Handler } from "./call.js";
import { runs } from "./runs.js";
import * as threads from "./threads.js";

const runRoutes = (base: string) => ({
  [`POST ${base}`]: runs.create,
  [`POST ${base}/wait`]: runs.createAndWait,
  [`POST ${base}/stream`]: runs.createAndStream,
  [`GET ${base}/{run}`]: runs.get,
  [`POST ${base}/{run}`]: runs.resume,
  [`DELETE ${base}/{run}`]: runs.delete,
  [`GET ${base}/{run}/wait`]: runs.wait,
  [`GET ${base}/{run}/stream`]: runs.stream,
  [`POST ${base}/{run}/cancel`]: runs.cancel,
});

/** The protocol's 30 operations. The earlier route wins, so a fixed word goes before an id. */
export const routes: Record<string, Handler> = {
  "POST /agents/search": searchAgents,
  "GET /agents/{agent}": getAgent,
  "GET /agents/{agent}/descriptor": getDescriptor,
  "POST /threads": threads.createThread,
  "POST /threads/search": threads.searchThreads,
  "GET /threads/{thread}": threads.getThread,
  "PATCH /threads/{thread}": threads.patchThread,
  "DELETE /threads/{thread}": threads.deleteThread,
  "GET /threads/{thread}/history": threads.getHistory,
  "POST /threads/{thread}/copy": threads.copyThread,
  "GET /threads/{thread}/runs": runs.listRuns,
  "POST /runs/search": runs.searchRuns,
  // Runs exist twice: alone, and on a thread.
  ...runRoutes("/runs"),
  ...runRoutes("/threads/{thread}/runs"),
};
