export {
  type CallOptions,
  type Families,
  familyOf,
  type LinkPeer,
  type LinkPeerOptions,
  type SocketListener,
  type TaskReport,
} from "@proto/link";
export { ipc } from "./adapter.js";
export { connectIpcAgent, connectIpcToolset, dialIpc, type IpcConfig } from "./client/connect.js";
export { type IpcServeOptions, type IpcSettings, listenIpc } from "./server/service.js";
export {
  createFrameDecoder,
  type DecodeOptions,
  decodeFrame,
  encodeFrame,
  type Frame,
  frameFlags,
  frameTypes,
} from "./wire.js";
