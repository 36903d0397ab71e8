export { i2i } from "./adapter.js";
export { type Address, type Choose, type Destination, parseAddress } from "./bottle/address.js";
export {
  type Capabilities,
  createAdvertisement,
  readAdvertisement,
} from "./bottle/advertisement.js";
export {
  type Bottle,
  type BottleFields,
  createBottle,
  createReply,
  type Header,
  headerOf,
  type PayloadType,
  type SpeechAct,
  settingsOf,
} from "./bottle/bottle.js";
export { parseBottle } from "./bottle/parse.js";
export { writeBottle } from "./bottle/write.js";
export type { I2iConfig } from "./client/config.js";
export { connectI2i } from "./client/connect.js";
export { Outbox, type OutboxOptions } from "./outbox.js";
export { type Handler, Inbox, Router, type RouterOptions } from "./router.js";
export { serveI2i } from "./server/http.js";
export { serveOn, type TransportServeOptions } from "./server/listen.js";
export type { I2iServeOptions } from "./server/settings.js";
export { type DirectoryOptions, DirectoryTransport } from "./transports/directory/transport.js";
export { MemoryTransport } from "./transports/memory.js";
export {
  type Endpoint,
  HttpTransport,
  type RemoteTransport,
  WebSocketTransport,
} from "./transports/remote.js";
export type { Arrival, Receiver, Transport } from "./transports/transport.js";
