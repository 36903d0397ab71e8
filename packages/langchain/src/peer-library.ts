import * as chatModels from "@langchain/core/language_models/chat_models";
import * as messages from "@langchain/core/messages";
import * as outputs from "@langchain/core/outputs";
import * as singletons from "@langchain/core/singletons";
import * as tools from "@langchain/core/tools";
import * as functionCalling from "@langchain/core/utils/function_calling";
import * as jsonSchema from "@langchain/core/utils/json_schema";
import * as stream from "@langchain/core/utils/stream";
import * as types from "@langchain/core/utils/types";
import type { Kit } from "./library.js";

/** The peer dependency, for the library. Nothing that the adapter imports may import this. */
export const ownKit: Kit = {
  chatModels,
  functionCalling,
  jsonSchema,
  messages,
  outputs,
  singletons,
  stream,
  tools,
  types,
  graph: () => import("@langchain/langgraph"),
};
