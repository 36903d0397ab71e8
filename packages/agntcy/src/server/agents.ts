import {
  type AgentBackend,
  type AgentDescription,
  abortable,
  asAgent,
  createContext,
  ProtoError,
} from "@proto/core";
import * as z from "zod";
import * as specs from "../specs.js";
import { agentId } from "../to-wire.js";
import { uuid } from "../wire.js";
import { type Call, type Handler, ok, pageSchema, readBody } from "./call.js";

/** One backend that is down or slow must not hold up a list. It is shown by its name alone. */
const listWaitMs = 2000;

function served({ backends, caller }: Call): AgentBackend[] {
  return backends
    .list(caller)
    .flatMap((backend) => (backend.kind === "model" ? [] : asAgent(backend)));
}

/** By its id or its name, or with neither the default one. */
export function findAgent(call: Call, given: string | null | undefined): AgentBackend {
  const wanted = given ?? call.defaultAgent;
  if (wanted === undefined) {
    const [only, ...others] = served(call);
    if (only && others.length === 0) return only;
    throw new ProtoError("invalid_request", "Give an agent_id: POST /agents/search lists them.");
  }
  const id = uuid.safeParse(wanted).data;
  const found = id && served(call).find(({ name }) => agentId(name) === id);
  return found || asAgent(call.backends.get(wanted, call.caller));
}

async function describe({ caller, signal }: Call, { port }: AgentBackend) {
  return port.describe(createContext({ caller, signal }));
}

function metadataOf(name: string, described: AgentDescription | undefined) {
  return {
    ref: { name, version: described?.version ?? "0.0.0" },
    description: described?.description ?? "",
  };
}

async function entryOf(call: Call, agent: AgentBackend) {
  const timely = abortable(describe(call, agent), AbortSignal.timeout(listWaitMs));
  const described = await timely.catch(() => undefined);
  return { agent_id: agentId(agent.name), metadata: metadataOf(agent.name, described) };
}

const searchSchema = pageSchema.extend({
  name: z.string().nullish(),
  version: z.string().nullish(),
});

export const searchAgents: Handler = async (call) => {
  const { name, version, limit, offset } = await readBody(call, searchSchema);
  const page = <T>(items: T[]) => items.slice(offset, offset + limit);
  const entries = (agents: AgentBackend[]) => Promise.all(agents.map((one) => entryOf(call, one)));
  const named = served(call).filter((agent) => name == null || agent.name === name);
  if (version == null) return ok(await entries(page(named)));
  return ok(
    page((await entries(named)).filter(({ metadata }) => metadata.ref.version === version)),
  );
};

const inPath = (call: Call) => findAgent(call, call.params.agent);

export const getAgent: Handler = async (call) => ok(await entryOf(call, inPath(call)));

export const getDescriptor: Handler = async (call) => {
  const agent = inPath(call);
  const described = await describe(call, agent);
  // A backend that speaks this protocol keeps its own schemas.
  const {
    input = specs.input,
    output = specs.output,
    config = specs.config,
  } = described.native?.agntcy ?? {};
  const streaming = { values: true, custom: true };
  return ok({
    metadata: metadataOf(agent.name, described),
    specs: {
      capabilities: { threads: true, interrupts: true, callbacks: true, streaming },
      input,
      output,
      config,
      thread_state: output,
      custom_streaming_update: specs.update,
      interrupts: specs.interrupts,
    },
  });
};
