export { hostPortField } from "./address.js";
export { connectAgent } from "./client/agent.js";
export { type CallOptions, dialPeer, type LinkPeer, type LinkPeerOptions } from "./client/peer.js";
export { connectToolset } from "./client/toolset.js";
export { type RemoteConfig, remoteFields } from "./config.js";
export {
  type Families,
  familyOf,
  type SessionReport,
  type TaskReport,
  type Verb,
} from "./families.js";
export {
  asBuffer,
  damaged,
  FrameSplitter,
  type Layout,
  oneFrame,
  splitFrames,
  tooLarge,
} from "./frames.js";
export type { Envelope, Framing, Packet, PacketKind, Wire } from "./framing.js";
export { nameReader, readName, writeName } from "./names.js";
export type { Features } from "./server/features.js";
export { type ListenSettings, listen, type SocketListener } from "./server/service.js";
export { numericId, readPayload, writePayload } from "./to-wire.js";
