export { connectAgent, connectToolset } from "./client/connect.js";
export { type CallOptions, dialPeer, type LinkPeer, type LinkPeerOptions } from "./client/peer.js";
export type { ListenSettings, RemoteConfig } from "./config.js";
export {
  type Families,
  familyOf,
  type SessionReport,
  type TaskReport,
  type Verb,
} from "./families.js";
export { FrameSplitter, type Layout } from "./frames.js";
export type { Envelope, FrameStream, Framing, Packet, PacketKind } from "./framing.js";
export type { Features } from "./server/features.js";
export { listen, type SocketListener } from "./server/service.js";
