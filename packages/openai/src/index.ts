export { createOpenAiServer, openai } from "./adapter.js";
export { connectOpenAi } from "./client/connect.js";
export type { OpenAiConfig } from "./config.js";
