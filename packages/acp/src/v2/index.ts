export { v2Client } from "./client/dialect.js";
export { v2Server } from "./server/dialect.js";
