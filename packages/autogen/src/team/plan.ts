import type { JsonObject, ModelRequest } from "@proto/core";

/** A model client of the team, which calls one of our models. A selector's has no speaker. */
interface ModelClient {
  model: string;
  speaker?: string;
  settings: Pick<ModelRequest, "temperature" | "topP" | "maxTokens" | "parallelToolCalls">;
}

/** A team that is safe for AutoGen to load, with the backends that it calls. */
export interface Plan {
  team: JsonObject;
  /** A digest of the kind of team, and of its members in order. A stored state fits only the same lineup. */
  lineup: string;
  clients: ModelClient[];
  /** The names of those who speak, in teams within the team too. */
  members: Set<string>;
  agents: Set<string>;
  toolsets: Set<string>;
  hasExecutor: boolean;
}
