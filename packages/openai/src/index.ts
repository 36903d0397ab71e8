export { createOpenAiServer, openai } from "./adapter.js";
export { connectOpenAi, type OpenAiConfig } from "./client/connect.js";
