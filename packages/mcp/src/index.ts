export { mcp } from "./adapter.js";
export { connectMcp } from "./client/connect.js";
export type { McpConfig } from "./config.js";
export type { OAuthSettings } from "./oauth/settings.js";
export { createMcpServer, type McpServerOptions } from "./server/http.js";
export type { McpSettings } from "./server/methods.js";
export { serveMcp } from "./server/stream.js";
