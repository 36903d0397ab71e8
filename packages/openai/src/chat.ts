// For the adapter of an API that is Chat Completions in another wrapping.
export { chatFormat } from "./client/connect.js";
export type { OpenAiConfig } from "./config.js";
export { readChat } from "./from-wire/chat-request.js";
export { finishReason } from "./to-wire/chat-reply.js";
