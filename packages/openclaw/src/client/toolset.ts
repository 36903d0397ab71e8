import {
  type Connection,
  type ConnectOptions,
  type Context,
  matcher,
  onAbort,
  ProtoError,
  type Tool,
  type ToolCall,
  type Toolset,
} from "@proto/core";
import type { OpenClawConfig } from "../config.js";
import { toToolResult } from "../from-wire.js";
import * as wire from "../wire.js";
import { Gateway } from "./gateway.js";

const access = { scopes: ["operator.read", "operator.write"], caps: [] };

/** A gateway lists these among an agent's tools, but unless told otherwise keeps them for its runs. */
const withheld = new Set([
  "exec",
  "process",
  "terminal",
  "read",
  "write",
  "edit",
  "ls",
  "apply_patch",
  "sessions_spawn",
  "sessions_send",
  "automations",
  "gateway",
  "plugins",
  "openclaw",
  "conversations_list",
  "conversations_send",
  "conversations_turn",
  "portal",
  "nodes",
  "computer",
  "mobile_ui",
]);

/** The tools of an OpenClaw agent, called with no model between. Each caller has a session there. */
export function connectOpenClawTools(
  config: OpenClawConfig,
  options: ConnectOptions = {},
): Connection<Toolset> {
  const gateway = new Gateway(config, options, access);
  const isOffered = config.include
    ? matcher(config.include)
    : (name: string) => !withheld.has(name);
  const missing = (name: string) =>
    new ProtoError("not_found", `"${gateway.name}" offers no tool "${name}".`);

  async function openSession(context: Context) {
    const { signal } = context;
    const socket = await gateway.connect(signal);
    const agent = await gateway.findAgent(socket, signal);
    const sessionKey = gateway.sessionKey(agent.id, context, null);
    // Only a session that exists has tools. One that does is left as it is.
    await socket.request("sessions.create", { key: sessionKey }, wire.anything, signal);
    return { socket, sessionKey };
  }

  async function listTools(context: Context): Promise<Tool[]> {
    const { socket, sessionKey } = await openSession(context);
    const { groups } = await socket.request(
      "tools.effective",
      { sessionKey },
      wire.toolList,
      context.signal,
    );
    return groups
      .flatMap(({ tools }) => tools)
      .filter(({ id, deniedBySession }) => isOffered(id) && !deniedBySession)
      .map(({ id, label, rawDescription }) => ({
        name: id,
        title: label,
        description: rawDescription,
        // The protocol does not give a tool's parameters.
        inputSchema: { type: "object", additionalProperties: true },
      }));
  }

  async function callTool({ name, arguments: args }: ToolCall, context: Context) {
    if (!isOffered(name)) throw missing(name);
    const { socket, sessionKey } = await openSession(context);
    const { signal, warn } = context;
    signal.throwIfAborted();
    const release = onAbort(signal, () =>
      warn({
        feature: "cancellation",
        message: "OpenClaw cannot stop a tool's call, so it goes on.",
      }),
    );
    const reply = await socket
      .request("tools.invoke", { name, args, sessionKey }, wire.toolReply, signal)
      .finally(release);
    if (reply.error?.code === "not_found") throw missing(name);
    return toToolResult(reply);
  }

  return gateway.present({ listTools, callTool });
}
