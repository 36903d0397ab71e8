export { acp } from "./adapter.js";
export { connectAcp } from "./client/connect.js";
export type { AcpConfig } from "./config.js";
export { type AcpServerOptions, createAcpServer } from "./server/service.js";
export { type AcpServeOptions, type AcpSettings, serveAcp } from "./server/stream.js";
