export { agntcy } from "./adapter.js";
export { connectAgntcy } from "./client/connect.js";
export type { AgntcyConfig, AgntcySettings } from "./config.js";
export {
  type AgntcyServer,
  type AgntcyServerOptions,
  createAgntcyServer,
} from "./server/service.js";
