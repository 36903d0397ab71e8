// For the adapter of an API that is Chat Completions in another wrapping.

export { chatFormat, type OpenAiConfig } from "./client/connect.js";
export { readChat } from "./from-wire/chat-request.js";
