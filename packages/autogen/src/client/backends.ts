import { type Agent, type ConnectOptions, type Model, ProtoError, type Toolset } from "@proto/core";
import type { Plan } from "../team/plan.js";

export type Options = ConnectOptions & { name: string };

/** What a team calls, by name. */
export interface TeamPorts {
  agents: Map<string, Agent>;
  models: Map<string, Model>;
  toolsets: Map<string, Toolset>;
}

/** Throws `invalid_config` for a backend that is missing, or that may not be in this team. */
export function findPorts(plan: Plan, options: Options): TeamPorts {
  const { name: team, backend, toolsets, guarded } = options;
  const wrong = (problem: string) => new ProtoError("invalid_config", `"${team}" ${problem}`);
  const missing = (kind: string, name: string) =>
    wrong(`needs the ${kind} "${name}", and there is none of that name.`);

  function agent(name: string): Agent {
    if (name === team) throw wrong("cannot be a member of itself.");
    const found = backend?.(name);
    if (found?.kind !== "agent") throw missing("agent", name);
    // A member's permissions are put as the team's. A "deny" list makes a team `guarded` too, but
    // leaves the other kinds to its caller.
    const own = backend?.(team);
    const isOperators = own?.kind === "agent" ? own.approvals === "operator" : guarded;
    if (found.approvals === "operator" && !isOperators)
      throw wrong(`needs "approvals: operator", since its member "${name}" has that.`);
    return found.port;
  }
  function model(name: string): Model {
    const found = backend?.(name);
    if (found?.kind !== "model") throw missing("model", name);
    return found.port;
  }
  function toolset(name: string): Toolset {
    const found = backend?.(name);
    const port = found?.kind === "toolset" ? found.port : toolsets?.[name];
    if (!port) throw missing("toolset", name);
    return port;
  }

  const byName = <Port>(names: Iterable<string>, find: (name: string) => Port) =>
    new Map([...names].map((name) => [name, find(name)]));
  const models = plan.clients.map((client) => client.model);
  return {
    agents: byName(plan.agents, agent),
    models: byName(models, model),
    toolsets: byName(plan.toolsets, toolset),
  };
}
