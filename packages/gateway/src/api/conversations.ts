import { type Backends, type Caller, isJsonObject, type Tasks } from "@proto/core";
import type { Route } from "@proto/wire";
import type { Fleet } from "../backends/fleet.js";
import { json } from "./json.js";

export interface ConversationParts {
  backends: Backends;
  fleet: Pick<Fleet, "get">;
  tasks: Tasks;
}

/** What an agent will know of a conversation at its next turn, as far as the gateway can tell. */
type Memory =
  | { memory: "kept" }
  /** Only the agent can say. One that finds out warns in that turn. */
  | { memory: "doubtful"; reason: "restarted" | "changed" }
  | { memory: "lost" };

export function conversationRoutes(parts: ConversationParts): Record<string, Route> {
  const { backends, fleet, tasks } = parts;
  const startedAt = Date.now();

  async function memoryOf(name: string, id: string, caller: Caller): Promise<Memory> {
    // Without its rights, as an operator is also given others' conversations of the same id.
    const own = { id: caller.id };
    const [last] = (await tasks.list({ agent: name, conversationId: id, limit: 1 }, own)).tasks;
    if (!last) return { memory: "lost" };
    const served = fleet.get(name);
    const isSameBackend = (served?.madeAt ?? startedAt) <= last.createdAt;
    const family = served?.connected.family;
    if (isSameBackend && family !== "model") return { memory: "kept" };

    const state = (await tasks.conversation(name, id, own))?.state;
    const states = isJsonObject(state) ? state : {};
    const hasOwnState = `${name}/${family}` in states;
    // An agent that is made of a model has no memory but the store.
    if (family === "model" && last.state === "completed" && Object.keys(states).length === 0)
      return { memory: "lost" };
    if (isSameBackend || (family === "model" && hasOwnState)) return { memory: "kept" };
    if (served && served.madeAt > startedAt) return { memory: "doubtful", reason: "changed" };
    // Any other backend's state is only a reference to what it holds itself.
    if (family === "module" && hasOwnState) return { memory: "kept" };
    return { memory: "doubtful", reason: "restarted" };
  }

  return {
    async "GET /backends/{name}/conversations/{id}"({ params: { name = "", id = "" }, caller }) {
      backends.get(name, caller, { isCheck: true });
      return json(await memoryOf(name, id, caller));
    },
  };
}
