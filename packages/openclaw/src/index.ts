export { openclaw } from "./adapter.js";
export { connectOpenClaw } from "./client/connect.js";
export { connectOpenClawTools } from "./client/toolset.js";
export type { OpenClawConfig } from "./config.js";
