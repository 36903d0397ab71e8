export { v2Client } from "./client/dialect.js";
export { Rewrites } from "./client/rewrites.js";
export { v2Server } from "./server/dialect.js";
