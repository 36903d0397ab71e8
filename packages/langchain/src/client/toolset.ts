import type { BaseRetrieverInterface } from "@langchain/core/retrievers";
import type { StructuredToolInterface } from "@langchain/core/tools";
import {
  type Context,
  defineToolset,
  isJsonObject,
  type JsonObject,
  ProtoError,
  type ToolDefinition,
  type ToolResult,
  type Toolset,
} from "@proto/core";
import { serve } from "../call.js";
import { partsOf, toJson, toText } from "../from-wire.js";
import type { LangChain } from "../library.js";
import { toPlain } from "../to-wire.js";

export type Source = StructuredToolInterface | BaseRetrieverInterface;

/** One or more tools and retrievers, or a toolkit. In an object, each goes by its key. */
export type Tools = Source | Source[] | { getTools(): Source[] } | Record<string, Source>;

export function fromTools(lc: LangChain, tools: Tools): Toolset {
  const definitions = new Map<string, ToolDefinition>();
  for (const [key, source] of entriesOf(tools)) {
    if (!isSource(source)) {
      const message = "Expected a tool or a retriever, a list or an object of them, or a toolkit.";
      throw new ProtoError("invalid_config", message);
    }
    const name = key ?? (isTool(source) ? source.name : "search");
    if (definitions.has(name)) {
      const message = `Two tools are named "${name}". In an object, each goes by its key.`;
      throw new ProtoError("invalid_config", message);
    }
    definitions.set(name, isTool(source) ? fromTool(lc, source) : fromRetriever(lc, source));
  }
  return defineToolset(Object.fromEntries(definitions));
}

const isTool = (source: Source): source is StructuredToolInterface => "schema" in source;

const isSource = (value: unknown): value is Source =>
  "invoke" in Object(value) &&
  ["schema", "_getRelevantDocuments"].some((key) => key in Object(value));

function entriesOf(tools: Tools): [name: string | undefined, source: unknown][] {
  const { getTools, invoke } = Object(tools);
  if (!Array.isArray(tools) && !getTools && !invoke && isJsonObject(tools))
    return Object.entries(tools);
  return [getTools ? getTools.call(tools) : tools].flat().map((source) => [undefined, source]);
}

function fromTool(lc: LangChain, tool: StructuredToolInterface): ToolDefinition {
  return {
    description: tool.description || undefined,
    inputSchema: toJson(lc.jsonSchema.toJsonSchema(tool.schema)) as JsonObject,
    async call(given, context) {
      const args = toPlain(given, context.warn);
      const call = { type: "tool_call" as const, id: crypto.randomUUID(), name: tool.name, args };
      const output = await attempt(lc, context, (config) => tool.invoke(call, config));
      return resultOf(lc, output, context.warn);
    },
  };
}

function fromRetriever(lc: LangChain, retriever: BaseRetrieverInterface): ToolDefinition {
  return {
    description: "Finds the documents that are relevant to a query.",
    inputSchema: { type: "object", properties: { query: { type: "string" } }, required: ["query"] },
    async call({ query }, context) {
      if (typeof query !== "string") throw new Error('Give "query", as text.');
      const found = await attempt(lc, context, (config) => retriever.invoke(query, config));
      const documents = found.map(({ id, pageContent, metadata }) => ({
        id,
        pageContent,
        metadata,
      }));
      return {
        parts: documents.map(({ pageContent: text }) => ({ type: "text", text })),
        structured: toJson({ documents }),
      };
    },
  };
}

/** What the tool itself threw is thrown as it was, so that it becomes a result with `isError`. */
async function attempt<T>(lc: LangChain, context: Context, work: (config: object) => Promise<T>) {
  const { signal } = context;
  const handleToolEvent = (update: unknown) => context.progress({ message: toText(update) });
  const callbacks = [{ name: "proto", awaitHandlers: true, handleToolEvent }];
  return serve(lc, context, () => work({ signal, callbacks })).catch((error: ProtoError) => {
    throw signal.aborted || error.code !== "backend_failed" ? error : new Error(error.message);
  });
}

/** A tool's artifact is its structured result. */
export function resultOf(lc: LangChain, output: unknown, warn: Context["warn"]): ToolResult {
  if (!lc.messages.ToolMessage.isInstance(output))
    return { parts: [{ type: "text", text: toText(output) }] };
  const { artifact, status } = output;
  const structured = artifact === undefined ? undefined : toJson(artifact);
  return { parts: partsOf(output, warn), structured, isError: status === "error" || undefined };
}
