export { a2a, connectA2a, createA2aServer } from "./adapter.js";
export type { A2aConnection } from "./client/connect.js";
export type { A2aConfig, A2aSettings } from "./config.js";
export type { A2aServer, A2aServerOptions } from "./server/service.js";
