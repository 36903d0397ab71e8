import type { Context, Json, JsonObject, ProtoError } from "@proto/core";
import type { HttpClient } from "@proto/wire";
import type { Ride } from "../ride.js";

/** A request of ours that has no reply yet, and whom it was made for. */
export interface OpenCall {
  context: Context;
  /** Whether it is one during which a server asks things. */
  isInteractive: boolean;
  /** Whether it only reads a list, and so sets nothing going. */
  isLook: boolean;
  /** Whether it reads a list that its server has not given before. */
  isFirstLook?: boolean;
  /** Its progress token, once it is being sent. */
  token?: number;
  /** There if it is on a lane. */
  ride?: Ride;
  isOver?: boolean;
  /** When it was cancelled, by `performance.now()`. */
  leftAt?: number;
  hasResult?: boolean;
  /** How many of the server's requests it is answering. */
  answering: number;
  /** Withdraws those requests when the call ends or the server goes. Made for the first one. */
  over?: AbortController;
  /** The ids of the legacy tasks that it has led to, on either side. */
  tasks?: string[];
}

/** Takes what a server sends unasked. `origin` is given where the transport shows the cause. */
export interface Inbound {
  request(
    method: string,
    params: JsonObject | undefined,
    signal: AbortSignal,
    origin?: OpenCall,
  ): Promise<Json>;
  notification(method: string, params: JsonObject | undefined, origin?: OpenCall): void;
  /** The server has replied after all to the cancelled call with this progress token. */
  lateReply(token: number): void;
  /** The transport takes no more requests. */
  closed(reason: ProtoError): void;
}

export interface SendOptions {
  signal?: AbortSignal;
  origin?: OpenCall;
  headers?: Record<string, string>;
}

/** JSON-RPC to one server process, or in one HTTP session. */
export interface Transport {
  /** Whether each request has headers and a stream of its own, as over Streamable HTTP. */
  readonly hasHeaders: boolean;
  /** Rejects with the server's `RpcError`, a `ProtoError`, or the reason of `signal`. */
  request(method: string, params: JsonObject, options?: SendOptions): Promise<Json>;
  notify(method: string, params?: JsonObject): void;
  /** Ends a legacy handshake. */
  initialized(revision: string, signal: AbortSignal): Promise<void>;
  close(): Promise<void>;
}

export type OpenTransport = (inbound: Inbound) => Transport;

/** HTTP to one server, with one caller's credentials. */
export type Http = Pick<HttpClient, "request">;
