import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import {
  type Agent,
  type AgentEvent,
  type Connection,
  type ConnectOptions,
  type Context,
  createConnection,
  createContext,
  type Message,
  ProtoError,
} from "@proto/core";
import { validate } from "@proto/wire";
import { type AutogenConfig, configSchema } from "../config.js";
import { toError } from "../errors.js";
import { planTeam } from "../team/load.js";
import { imageTypes } from "../to-wire.js";
import { findPorts } from "./backends.js";
import { teamsKey } from "./members.js";
import { Sidecars } from "./sidecar.js";
import { runTurn } from "./turn.js";

const inputModes = ["text/plain", "application/json", ...imageTypes];

/**
 * Presents an AutoGen team as an `Agent`. Each turn is a Python process. The models, toolsets and
 * agents that the team names come from `options.backend`.
 */
export function connectAutogen(
  config: AutogenConfig,
  given: ConnectOptions = {},
): Connection<Agent> {
  const settings = validate(configSchema, config, "autogen config", "invalid_config");
  const { name = "autogen", directory = "." } = given;
  const options = { ...given, name };
  const plan = planTeam(settings, options);
  const sidecars = new Sidecars(settings, options);
  // Another gateway's team may have the same name.
  const id = crypto.randomUUID();

  async function* converse(message: Message, context: Context): AsyncGenerator<AgentEvent> {
    const above = message.metadata?.[teamsKey];
    const teams = Array.isArray(above) ? above : [];
    if (teams.includes(id))
      throw new ProtoError("invalid_config", `"${name}" cannot be a member of itself.`);
    const team = { name, plan, sidecars, ports: findPorts(plan, options), teams: [...teams, id] };
    if (!plan.hasExecutor) return yield* runTurn(team, message, context);

    const { codeExecution } = settings;
    const kept = typeof codeExecution === "object" ? codeExecution.directory : undefined;
    const cwd = kept ? resolve(directory, kept) : await mkdtemp(join(tmpdir(), "proto-autogen-"));
    try {
      await mkdir(cwd, { recursive: true });
      yield* runTurn({ ...team, cwd }, message, context);
    } finally {
      if (!kept) await rm(cwd, { recursive: true, force: true });
    }
  }

  return createConnection<Agent>({
    name,
    port: {
      describe: () => ({ name, description: settings.description, inputModes }),
      async *run(message, context) {
        yield* converse(message, context);
        sidecars.pool.recovered(context);
        yield { type: "end", outcome: "completed" };
      },
    },
    state: () => sidecars.pool.state,
    close: () => sidecars.pool.close(),
    async check() {
      findPorts(plan, options);
      // Only Python can tell whether it has AutoGen, and only AutoGen whether the team is sound.
      const signal = AbortSignal.timeout(60_000);
      const peer = await sidecars.start(undefined, {}, createContext({ signal }));
      try {
        await peer.request("run", { team: plan.team }, { signal });
      } catch (error) {
        throw toError(name, error);
      } finally {
        await sidecars.pool.remove(peer);
      }
    },
  });
}
