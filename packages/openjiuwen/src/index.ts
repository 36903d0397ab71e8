export type { SocketListener } from "@proto/link";
export { openjiuwen } from "./adapter.js";
export {
  connectOpenJiuwen,
  listenOpenJiuwen,
  type OpenJiuwenConfig,
  type OpenJiuwenSettings,
} from "./client/connect.js";
export { decodeFrameA, encodeFrameA, type FrameA } from "./wire/frame-a.js";
export {
  createFrameBDecoder,
  decodeFrameB,
  encodeFrameB,
  type FrameB,
  frameTypes,
} from "./wire/frame-b.js";
