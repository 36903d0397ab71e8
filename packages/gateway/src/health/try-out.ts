import {
  type Agent,
  type CliHooks,
  type Context,
  type Model,
  type ModelRequest,
  ProtoError,
} from "@proto/core";
import type { Served } from "../backends/served.js";
import type { Proof } from "./health.js";

/** What a backend did when it was tried, and how much that shows. */
export interface Trial {
  proof: Proof;
  detail: string;
}

/** Asks a backend for the least that shows that it works. It starts no task. */
export async function tryOut(
  served: Served,
  hooks: CliHooks | undefined,
  context: Context,
): Promise<Trial> {
  const { backend, health } = served;
  if (backend.kind === "model") {
    const isFailing = health.finding.health === "failing";
    return { proof: "work", detail: await tryModel(backend.port, context, isFailing) };
  }
  if (backend.kind === "agent") return tryAgent(served, backend.port, hooks, context);
  const { length } = await backend.port.listTools(context);
  const detail = `${length} ${length === 1 ? "tool" : "tools"}`;
  const reach = served.connected.connection?.reach;
  if (!reach) return { proof: proofOfDescription(served), detail };
  return { proof: (await reach(context)) ? "contact" : "answer", detail };
}

async function tryAgent(
  served: Served,
  agent: Agent,
  hooks: CliHooks | undefined,
  context: Context,
): Promise<Trial> {
  const { name, description } = await agent.describe(context);
  if (!hooks?.handshake) return { proof: proofOfDescription(served), detail: description || name };
  const hasAnswered = await hooks.handshake(agent, context);
  const detail = description || "It answered the handshake.";
  return { proof: hasAnswered ? "contact" : "answer", detail };
}

function proofOfDescription({ connected: { connection } }: Served): Proof {
  if (!connection) return "contact";
  const isReached = !connection.isDescribedOffline && connection.state === "connected";
  return isReached ? "contact" : "description";
}

const greeting: ModelRequest = { turns: [{ role: "user", parts: [{ type: "text", text: "Hi" }] }] };

/** Some APIs, such as OpenAI's Responses, refuse fewer. */
const fewestTokens = 16;

async function tryModel(model: Model, context: Context, isFailing: boolean): Promise<string> {
  // Counting is free, but not every server that has the API has that. It also works without credit.
  if (!isFailing) {
    const count = await model.countTokens?.(greeting, context).catch(() => undefined);
    if (count !== undefined) return "It counted tokens.";
  }
  try {
    for await (const _event of model.generate({ ...greeting, maxTokens: fewestTokens }, context));
    return "It replied.";
  } catch (error) {
    const { code, fault } = ProtoError.from(error);
    if (code === "unavailable" || code === "timeout" || fault === "key") throw error;
    // A config does not say that a model is only for embeddings.
    if (await model.embed?.({ inputs: ["Hi"] }, context).catch(() => {}))
      return "It embedded text.";
    throw error;
  }
}
