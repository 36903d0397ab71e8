import {
  type Agent,
  type Connection,
  type ConnectOptions,
  type Context,
  createConnection,
  defaultLimits,
  followRemote,
} from "@proto/core";
import { HttpClient, validate } from "@proto/wire";
import { type AgntcyConfig, configSchema } from "../config.js";
import { Api } from "./api.js";
import { Discovery } from "./discovery.js";
import { RemoteRun } from "./run.js";

/** Presents an agent on an Agent Connect server as an `Agent`. Nothing is sent until it is used. */
export function connectAgntcy(
  given: AgntcyConfig,
  options: ConnectOptions = {},
): Connection<Agent> {
  const config = validate(configSchema, given, "AGNTCY config", "invalid_config");
  const { url, headers } = config;
  const { name = new URL(url).host, limits = defaultLimits } = options;
  const http = new HttpClient({ ...options, name, headers });
  const discovery = new Discovery(config.agent);
  const apiFor = (context: Partial<Context>) => new Api({ name, url, http, limits }, context);
  const runFor = (context: Context) =>
    new RemoteRun({ api: apiFor(context), config, discovery, context });

  const port: Agent = {
    async describe(context: Partial<Context> = {}) {
      if (context.isCheck) discovery.forget();
      const find = () => discovery.find(apiFor(context), context);
      const { metadata, specs } = await connection.track(find);
      const { input, output, config } = specs;
      return {
        ...metadata.ref,
        description: metadata.description ?? undefined,
        native: { agntcy: { input, output, config: config ?? {} } },
      };
    },
    run: (message, context) => followRemote(runFor(context).create(message), context),
    resume: (handle, answer, context) =>
      followRemote(runFor(context).rejoin(handle, answer), context),
  };
  const connection = createConnection({
    name,
    port,
    failed: () => discovery.forget(),
    close: () => http.close(),
  });
  return connection;
}
