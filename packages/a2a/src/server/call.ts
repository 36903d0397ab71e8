import {
  type AgentBackend,
  type Caller,
  type Context,
  type HttpExchange,
  type HttpRequest,
  type JsonObject,
  type Peer,
  ProtoError,
  type Task,
  type Tasks,
} from "@proto/core";
import { extensionsHeader } from "../dialects/dialect.js";
import type { Version } from "../wire.js";

/** What an operation needs to know of its request, whichever binding brought it. */
export interface Call {
  tasks: Tasks;
  agent: AgentBackend;
  caller: Caller;
  trace: Context["trace"];
  /** Only what leaves by another way than the reply depends on it: a webhook's body, a signature. */
  version: Version;
  /** The agent's HTTP address, as callers reach it. A call by gRPC does not show it. */
  url?: string;
  /** The address that the request came to. */
  base: string;
  /** The caller was known by a Bearer token, which is all that can be told of `authenticate`. */
  usesBearer: boolean;
  /** The extensions that the caller asked for. */
  extensions: string[];
  /** Those of them that the agent has, once a message has been admitted. */
  activated: string[];
  /** Aborts when the caller leaves or the server closes. It ends the waiting, never the task. */
  signal: AbortSignal;
  exchange?: HttpExchange;
}

/** Another agent's task is not found at this one's endpoint. */
export async function findTask({ tasks, agent, caller }: Call, id: string): Promise<Task> {
  const task = await tasks.get(id, caller);
  if (task.agent !== agent.name) throw new ProtoError("not_found", `There is no task ${id}.`);
  return task;
}

export function askedVersion({ header, query }: HttpRequest): string | undefined {
  return header("a2a-version") || new URLSearchParams(query).get("A2A-Version") || undefined;
}

/** Tells the caller which of its extensions are in effect. */
export function replyHeaders({ activated }: Pick<Call, "activated">, version: Version) {
  return activated.length > 0 ? { [extensionsHeader(version)]: activated.join(",") } : {};
}

/** An A2A caller as its agent sees it. */
export function a2aPeer(capabilities: JsonObject): Peer {
  return {
    protocol: "a2a",
    capabilities,
    request: async () => {
      throw new ProtoError("unsupported", "An A2A caller takes no requests.");
    },
    notify() {},
  };
}
