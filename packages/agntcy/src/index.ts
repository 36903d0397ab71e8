export { agntcy } from "./adapter.js";
export { connectAgntcy } from "./client/connect.js";
export type { AgntcyConfig } from "./config.js";
export {
  type AgntcyServer,
  type AgntcyServerOptions,
  type AgntcySettings,
  createAgntcyServer,
} from "./server/service.js";
