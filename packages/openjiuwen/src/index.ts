export type { SocketListener } from "@proto/link";
export { openjiuwen } from "./adapter.js";
export { connectOpenJiuwen } from "./client/connect.js";
export type { OpenJiuwenConfig, OpenJiuwenSettings } from "./config.js";
export { listenOpenJiuwen } from "./server/service.js";
export { decodeFrameA, encodeFrameA, type FrameA } from "./wire/frame-a.js";
export {
  createFrameBDecoder,
  decodeFrameB,
  encodeFrameB,
  type FrameB,
  frameTypes,
} from "./wire/frame-b.js";
