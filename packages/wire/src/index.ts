export { pushPolicySchema } from "./address-policy.js";
export { Backlog, type BacklogOwner } from "./backlog.js";
export { drained, unreadOutput } from "./backpressure.js";
export { spawnDuplex } from "./child.js";
export { type Command, checkCommand, commandFields, resolveCommand, urlFields } from "./command.js";
export { durationField, durationMs, reconnectFields, reconnectPolicy } from "./duration.js";
export { holdRequest } from "./hold-request.js";
export { Holding } from "./holding.js";
export { readHostPort } from "./host-port.js";
export { type HttpCall, HttpClient } from "./http/client.js";
export { Exchange } from "./http/exchange.js";
export { createHttpHandler, type HandlerOptions, type HttpHandler } from "./http/handler.js";
export { isLoopback } from "./http/origin.js";
export type { HttpReply } from "./http/reply.js";
export {
  type ReplyDetails,
  readRetryAfter,
  replyError,
  retryAfterOf,
  statusError,
} from "./http/reply-error.js";
export { mediaType, readTrace, shiftPath } from "./http/request.js";
export { type RouteMatch, RouteTable } from "./http/route-table.js";
export {
  createHttpService,
  type Route,
  type RouteCall,
  type ServiceParts,
} from "./http/service.js";
export {
  errorResponse,
  httpStatus,
  jsonResponse,
  retryAfter,
} from "./http/status.js";
export { WebSocketUpgradesOnly } from "./http/upgrade.js";
export {
  maxOpenRequests,
  noReply,
  type RpcDialect,
  RpcEndpoint,
  type RpcEndpointOptions,
  type RpcOutput,
  type RpcRequestOptions,
} from "./jsonrpc/endpoint.js";
export { RpcError, type RpcErrorObject, rpcCodes, validate } from "./jsonrpc/errors.js";
export {
  decodeRpc,
  encodeRpc,
  type RpcFailure,
  type RpcId,
  type RpcInvalid,
  type RpcMessage,
  type RpcNotification,
  type RpcRequest,
  type RpcResult,
  readRpc,
  unreadable,
} from "./jsonrpc/message.js";
export type { OpenRequest, RpcHeader } from "./jsonrpc/open-requests.js";
export { RpcPeer, type RpcPeerOptions } from "./jsonrpc/peer.js";
export { lineDuplex } from "./line-duplex.js";
export { Outbox } from "./outbox.js";
export { countPauses } from "./pauses.js";
export {
  type Lease,
  type PoolOptions,
  type PoolRequest,
  ProcessPool,
} from "./pool/process-pool.js";
export { readSse, type SseEvent, SseStream, sseHeaders, sseResponse } from "./sse.js";
export { stableId } from "./stable-id.js";
export { listenPrivately } from "./unix-socket.js";
export { CallerWatch, type Lapsed, type WatchedServing, watchCaller } from "./watch-caller.js";
export { WebhookClient } from "./webhook.js";
export { dialWebSocket } from "./websocket.js";
