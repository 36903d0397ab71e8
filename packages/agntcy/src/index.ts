export { agntcy } from "./adapter.js";
export type { AgntcyConfig } from "./client/config.js";
export { connectAgntcy } from "./client/connection.js";
export {
  type AgntcyServer,
  type AgntcyServerOptions,
  type AgntcySettings,
  createAgntcyServer,
} from "./server/service.js";
