// The peer dependency, for the library. The adapter may import only its type.
export * as chatModels from "@langchain/core/language_models/chat_models";
export * as messages from "@langchain/core/messages";
export * as outputs from "@langchain/core/outputs";
export * as singletons from "@langchain/core/singletons";
export * as tools from "@langchain/core/tools";
export * as functionCalling from "@langchain/core/utils/function_calling";
export * as jsonSchema from "@langchain/core/utils/json_schema";
export * as stream from "@langchain/core/utils/stream";
export * as types from "@langchain/core/utils/types";

export const graph = () => import("@langchain/langgraph");
