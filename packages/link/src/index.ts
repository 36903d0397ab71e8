export { agentCapabilities, connectAgent, connectToolset } from "./client/connect.js";
export { type CallOptions, dialPeer, type LinkPeer, type LinkPeerOptions } from "./client/peer.js";
export { type ListenSettings, listenFields, type RemoteConfig, remoteFields } from "./config.js";
export {
  type Families,
  familyOf,
  type SessionReport,
  type TaskReport,
  type Verb,
} from "./families.js";
export {
  asBuffer,
  checkChecksum,
  damaged,
  detectMagic,
  FrameSplitter,
  type Layout,
  oneFrame,
  splitFrames,
  tooLarge,
} from "./frames.js";
export {
  type Envelope,
  type FrameStream,
  type Framing,
  type Packet,
  type PacketKind,
  typeReader,
} from "./framing.js";
export { readPayload } from "./from-wire.js";
export { nameReader, readName, writeName } from "./names.js";
export type { Features } from "./server/features.js";
export { listen, type SocketListener } from "./server/service.js";
export { numericId, writePayload } from "./to-wire.js";
