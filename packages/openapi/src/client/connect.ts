import {
  type Connection,
  type ConnectOptions,
  type Context,
  createConnection,
  defaultLimits,
  onAbort,
  type ToolCall,
  type ToolResult,
  type Toolset,
  toolFilter,
} from "@proto/core";
import { badArguments } from "@proto/core/internal";
import { HttpClient, validate } from "@proto/wire";
import pkg from "../../package.json" with { type: "json" };
import { configSchema, type OpenApiConfig } from "../config.js";
import { DescriptionSource } from "../description/source.js";
import { ArgumentError } from "../errors.js";
import type { Api } from "../operation.js";
import { toRequest } from "../to-wire/request.js";
import { call } from "./call.js";
import { Catalog } from "./catalog.js";
import { withLongIntegers } from "./long-integers.js";
import { reach } from "./reach.js";

// A call goes through these:
//
//   catalog.ts      its operation, the check of its arguments, and its credentials (credentials.ts)
//   ../to-wire/     its request
//   call.ts         the tries, each with its redirects (redirects.ts)
//   ../from-wire/   its result

/** Some APIs, such as GitHub's, refuse a request that has none. */
const userAgent = { "user-agent": `proto-openapi/${pkg.version}` };

/** A REST API as a toolset. Its description is read on first use. */
export function connectOpenApi(
  config: OpenApiConfig,
  options: ConnectOptions = {},
): Connection<Toolset> {
  const settings = validate(configSchema, config, "OpenAPI config", "invalid_config");
  const { name = "the API", limits = defaultLimits } = options;
  const source = new DescriptionSource(settings, { ...options, name });
  const client = new HttpClient({ name, limits, headers: userAgent });
  const isOffered = toolFilter(settings);
  let known: Catalog | undefined;

  function catalogOf(api: Api): Catalog {
    if (known?.api !== api) known = new Catalog(api, isOffered, settings.headers);
    return known;
  }

  async function callTool(toolCall: ToolCall, context: Context): Promise<ToolResult> {
    const { name: tool, arguments: given = {} } = toolCall;
    const catalog = catalogOf(await source.current(context.signal));
    const operation = catalog.operation(tool);
    const args = withLongIntegers(given, operation.tool.inputSchema);
    const issues = catalog.issuesOf(operation, args);
    if (issues.length > 0) return badArguments(tool, issues);

    const credentials = catalog.credentials(operation, context.headers);
    const stop = new AbortController();
    const releases = [context.signal, connection.closed].map((signal) =>
      onAbort(signal, () => stop.abort(signal.reason)),
    );
    try {
      const fixed = { ...context.trace, ...credentials.headers };
      const request = toRequest(catalog.api, operation, args, fixed);
      const { wantsEtag } = catalog;
      const warn: Context["warn"] = (warning) => context.warn(warning);
      const { accepts } = operation;
      const { onToolFault } = options;
      const calling = { name, client, credentials, limits, wantsEtag, accepts, warn, onToolFault };
      const { caller, fallsBack } = context;
      return await call(request, { ...calling, caller, fallsBack, signal: stop.signal });
    } catch (error) {
      if (!(error instanceof ArgumentError)) throw error;
      return badArguments(tool, [{ path: [error.argument], message: error.message }]);
    } finally {
      for (const release of releases) release();
    }
  }

  const port: Toolset = {
    async describe({ signal }) {
      const { title, version, description } = await connection.track(() => source.current(signal));
      return { name, title, version, description };
    },
    listTools: async ({ signal }) =>
      catalogOf(await connection.track(() => source.latest(signal))).tools,
    callTool,
    async watch({ uri }, listener, { signal }) {
      if (uri === undefined) source.watch(() => listener({ type: "list", list: "tools" }), signal);
    },
  };
  const connection = createConnection({
    name,
    port,
    isDescribedOffline: true,
    reach: async ({ signal }) =>
      reach(catalogOf(await source.current(signal)), { client, name, signal }),
    otherNames: {
      learn: (signal) => source.current(signal),
      of: (tool) => source.last?.operations.get(tool)?.otherNames ?? [],
    },
    async check() {
      if (!/^https?:/i.test(settings.spec)) await source.latest();
    },
    close: () => Promise.all([source.close(), client.close()]),
  });
  return connection;
}
