import { abortable, type Context, FairTable, ProtoError, withTimeLimit } from "@proto/core";
import { agentsSchema, type Descriptor, descriptorSchema, uuid } from "../wire.js";
import type { Api } from "./api.js";

const timeoutMs = 10_000;
/** How long a descriptor is believed. */
const lifetimeMs = 300_000;

export type RemoteAgent = Descriptor & { id: string };

/** Finds an agent's id and descriptor, and remembers them. */
export class Discovery {
  readonly #agent: string | undefined;
  /** By caller, where the server is told who calls, since it may show each one other agents. */
  readonly #known = new FairTable<{ agent: Promise<RemoteAgent>; expiresAt: number }>({
    what: "descriptors",
    capacity: 1000,
  });

  /** `agent` is the name or id in the config. */
  constructor(agent: string | undefined) {
    this.#agent = agent;
  }

  find(api: Api, { headers, caller, signal }: Partial<Context>): Promise<RemoteAgent> {
    const key = (headers && caller?.id) ?? "";
    let found = this.#known.get(key, key);
    if (!found || found.expiresAt < performance.now()) {
      const limit = { what: `Finding the agent of "${api.name}"`, timeoutMs };
      const agent = withTimeLimit(limit, (signal) => this.#read(api, signal)).catch((error) => {
        this.#known.delete(key);
        // No run has been sent, whatever became of the search.
        throw ProtoError.from(error).with({ dispatched: false });
      });
      found = { agent, expiresAt: performance.now() + lifetimeMs };
      this.#known.add(key, key, found);
    }
    return abortable(found.agent, signal);
  }

  /** An agent that comes back may have another id, or other schemas. */
  forget(): void {
    this.#known.clear();
  }

  async #read(api: Api, signal: AbortSignal): Promise<RemoteAgent> {
    const id = uuid.safeParse(this.#agent).data ?? (await findId(api, this.#agent, signal));
    const path = `/agents/${encodeURIComponent(id)}/descriptor`;
    return { ...(await api.get(path, descriptorSchema, signal)), id };
  }
}

async function findId(api: Api, name: string | undefined, signal: AbortSignal): Promise<string> {
  const agents = await api.post("/agents/search", { name, limit: 1000 }, agentsSchema, signal);
  const names = agents.map(({ metadata }) => metadata.ref.name);
  const found =
    agents[name === undefined && agents.length === 1 ? 0 : names.indexOf(name ?? api.name)];
  if (found) return found.agent_id;
  if (name !== undefined || agents.length === 0) {
    throw new ProtoError(
      "not_found",
      `The server of "${api.name}" has no agent${name ? ` named "${name}"` : ""}.`,
    );
  }
  throw new ProtoError(
    "invalid_config",
    `Set "agent" for "${api.name}" to one of: ${names.join(", ")}.`,
  );
}
