// For the adapter of an API that is Chat Completions in another wrapping.
export { readChat } from "./chat/read.js";
export { chatFormat, type OpenAiConfig } from "./connection.js";
