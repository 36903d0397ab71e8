export { createOpenAiServer, openai } from "./adapter.js";
export { connectOpenAi, type OpenAiConfig } from "./connection.js";
