import {
  type Connection,
  type ConnectOptions,
  type Context,
  type JsonObject,
  Meter,
  matcher,
  ProtoError,
  silentLogger,
  type Toolset,
} from "@proto/core";
import { rpcCodes, validate } from "@proto/wire";
import { configSchema, type McpConfig, type Settings, settingsSchema } from "../config.js";
import { hasCode } from "../errors.js";
import {
  fromWireCompletion,
  fromWirePromptResult,
  fromWireRead,
  fromWireResult,
} from "../from-wire.js";
import { withoutCallEnvelope } from "../native.js";
import { toWireCall, toWireCompletionRequest } from "../to-wire.js";
import { McpBackend } from "./backend.js";
import { type Listing, listings } from "./lists/listings.js";
import { mcpPeer } from "./requester.js";
import { createDialer } from "./transport/dial.js";

/** An MCP server as a toolset. It connects on first use, and again after the server has gone. */
export function connectMcp(config: McpConfig, options: ConnectOptions = {}): Connection<Toolset> {
  const schema = options.dial ? settingsSchema : configSchema;
  const settings = validate(schema, config, "MCP config", "invalid_config");
  const { name = settings.command?.[0] ?? "the MCP server", logger = silentLogger } = options;
  const dialer = createDialer(settings, { ...options, name });
  const backend = new McpBackend(settings, dialer, name, logger);
  const meter = new Meter();
  return {
    port: createToolset(settings, backend, meter),
    get state() {
      return backend.pool.state;
    },
    stats: () => meter.stats(),
    check: dialer.check,
    login: dialer.login,
    secretPaths: dialer.secretPaths,
    async close() {
      await backend.close();
      await dialer.close();
    },
  };
}

function createToolset(settings: Settings, backend: McpBackend, meter: Meter): Toolset {
  const isOffered = toolFilter(settings);
  const request = (method: string, params: JsonObject, context: Context) =>
    meter.call(() => backend.request(method, params, context));
  const list = <Item>(listing: Listing<Item[]>, context: Context) =>
    meter.call(() => backend.list(listing, context));

  return {
    describe: (context) => backend.describe(context),
    async listTools(context) {
      const tools = await list(listings.tools, context);
      return tools.filter(({ name }) => isOffered(name));
    },
    async callTool(call, context) {
      if (!isOffered(call.name)) {
        throw new ProtoError("not_found", `There is no tool named "${call.name}".`);
      }
      // A call that the codec decoded still has the envelope that it came in.
      const params = call.native ? withoutCallEnvelope(toWireCall(call)) : toWireCall(call);
      return fromWireResult(await request("tools/call", params, context), "backend_failed");
    },
    listResources: (context) => list(listings.resources, context),
    listResourceTemplates: (context) => list(listings.templates, context),
    readResource: async ({ uri, native }, context) =>
      fromWireRead(
        await request("resources/read", { uri, ...native?.mcp }, context).catch(
          hasNo(`resource "${uri}"`),
        ),
      ),
    listPrompts: (context) => list(listings.prompts, context),
    getPrompt: async (prompt, context) =>
      fromWirePromptResult(
        await request("prompts/get", toWireCall(prompt), context).catch(
          hasNo(`prompt named "${prompt.name}"`),
        ),
      ),
    complete: (completion, context) =>
      request("completion/complete", toWireCompletionRequest(completion), context).then(
        fromWireCompletion,
        (error) => (hasCode(error, "unsupported") ? { values: [] } : Promise.reject(error)),
      ),
    watch: ({ uri }, listener, context) => backend.watch(uri, listener, context),
    async native(method, params = {}, context) {
      if (mcpPeer(context) && method !== "tools/call") return request(method, params, context);
      throw new ProtoError(
        "unsupported",
        `"${method}" cannot be passed to an MCP server this way.`,
      );
    },
  };
}

/** A server that does not know the method has none of what was asked for. */
function hasNo(what: string): (error: unknown) => never {
  return (error) => {
    const code = hasCode(error, "unsupported") && error.native?.mcp?.code;
    throw code === rpcCodes.methodNotFound
      ? new ProtoError("not_found", `There is no ${what}.`)
      : error;
  };
}

function toolFilter({ include, exclude }: Settings): (name: string) => boolean {
  const included = include && matcher(include);
  const excluded = exclude && matcher(exclude);
  return (name) => (included?.(name) ?? true) && !excluded?.(name);
}
