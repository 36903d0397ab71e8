import {
  isJsonObject,
  type Json,
  type JsonObject,
  ProtoError,
  stringifyJson,
  type ToolResult,
} from "@proto/core";
import { type OfferedTool, offerTools } from "@proto/core/internal";
import { known } from "../errors.js";
import { toParts } from "../from-wire.js";
import { toText } from "../to-wire.js";
import type { ToolSchema } from "../wire.js";
import type { TurnScope } from "./turn-scope.js";

type Call = { id: string; name: string; arguments: Json };

/** Answers AutoGen's workbench from our toolsets. A model sees each tool as `TOOLSET__TOOL`. */
export function toolCalls({ ports, transcript, context }: TurnScope) {
  // AutoGen asks for the list before every reply and every call.
  const lists = new Map<string, Promise<ToolSchema[]>>();
  const offered = new Map<string, OfferedTool>();

  async function list(names: string[]): Promise<ToolSchema[]> {
    const toolsets = names.map((name) => [name, known(ports.toolsets.get(name))]);
    const tools = await offerTools(Object.fromEntries(toolsets), context);
    for (const [name, tool] of tools) offered.set(name, tool);
    return [...tools].map(([name, { tool }]) => ({
      name,
      description: tool.description,
      parameters: tool.inputSchema,
    }));
  }

  async function use(call: Call): Promise<ToolResult> {
    const { toolset, ownName } = known(offered.get(call.name));
    try {
      if (!isJsonObject(call.arguments)) throw new Error("The arguments are not a JSON object.");
      return await toolset.callTool({ name: ownName, arguments: call.arguments }, context);
    } catch (error) {
      context.signal.throwIfAborted();
      return { parts: toParts(ProtoError.from(error).message), isError: true };
    }
  }

  return {
    async listTools({ toolsets }: { toolsets: string[] }): Promise<JsonObject> {
      const key = stringifyJson(toolsets);
      const tools = lists.get(key) ?? list(toolsets);
      lists.set(key, tools);
      return { tools: await tools };
    },
    async callTool(call: Call): Promise<JsonObject> {
      const { id, name: title, arguments: input } = call;
      await transcript.ready;
      transcript.events.push({ type: "tool", activity: { id, title, input, status: "running" } });
      const { parts, structured, isError = false } = await use(call);
      const status = isError ? "failed" : "completed";
      transcript.events.push({ type: "tool", activity: { id, status, output: parts } });
      const isDataAlone = parts.length === 0 && structured !== undefined;
      return {
        text: isDataAlone ? stringifyJson(structured) : toText(parts, context.warn),
        isError,
      };
    },
  };
}
