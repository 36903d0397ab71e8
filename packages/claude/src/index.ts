export { claude, createClaudeServer } from "./adapter.js";
export { connectClaude } from "./client/connect.js";
export type { ClaudeConfig } from "./config.js";
