// For the other @proto packages. These names may change in any release.
export { agentCapabilities } from "./client/connect.js";
export { listenFields, remoteFields } from "./config.js";
export {
  asBuffer,
  checkChecksum,
  damaged,
  detectMagic,
  oneFrame,
  splitFrames,
  tooLarge,
} from "./frames.js";
export { typeReader } from "./framing.js";
export { readPayload } from "./from-wire.js";
export { nameReader, readName, writeName } from "./names.js";
export { numericId, writePayload } from "./to-wire.js";
