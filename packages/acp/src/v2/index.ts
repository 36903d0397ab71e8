export { speakV2 } from "./client/dialect.js";
export { acceptV2 } from "./server/dialect.js";
