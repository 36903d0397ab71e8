export { acp } from "./adapter.js";
export type { AcpConfig } from "./client/config.js";
export { connectAcp } from "./client/connect.js";
export { type AcpServerOptions, createAcpServer } from "./server/http.js";
export { type AcpServeOptions, type AcpSettings, serveAcp } from "./server/serve.js";
