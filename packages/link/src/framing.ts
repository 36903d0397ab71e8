import type { Message } from "@proto/core";
import type { FrameSplitter } from "./frames.js";

export type PacketKind = "request" | "response" | "notification" | "error" | "heartbeat";

/** One message as it arrived, in the terms that the framings share. */
export interface Packet {
  /** What its header says. Not every peer sets that, so a JSON-RPC payload speaks for itself. */
  kind: PacketKind;
  /** It answers another packet, so far as its header tells. */
  isReply: boolean;
  /** It is for every peer, whatever its target. */
  isBroadcast?: boolean;
  source: string;
  target: string;
  payload: Buffer;
  /** The frame as it came, or the last of them. */
  bytes: Buffer;
}

export interface Envelope {
  source: string;
  target: string;
  replyTo?: Packet;
  broadcast?: boolean;
}

/** The two directions of one connection. */
export interface FrameStream extends Pick<FrameSplitter, "push" | "end"> {
  write(kind: PacketKind, text: string, envelope: Envelope): Buffer;
}

/** What a protocol has to supply, to be served and called. */
export interface Framing {
  /** The adapter's name. */
  protocol: string;
  /** The target that means whichever server is at the other end. */
  serverName: string;
  /** If a payload may be plain text in place of JSON-RPC, how many bytes of it fit. */
  textBytes?: number;
  /** `maxBytes` is asked for each payload, before any of it is kept. */
  open(receive: (packet: Packet) => void, maxBytes: () => number): FrameStream;
}

/** Reads a header's type by a protocol's numbers. A type that we do not know asks for nothing. */
export function typeReader(types: Record<PacketKind, number>) {
  const kinds = new Map(Object.entries(types).map(([kind, type]) => [type, kind as PacketKind]));
  const kindOf = (type: number): PacketKind => kinds.get(type) ?? "notification";
  const directionOf = (type: number): Message["direction"] => {
    const kind = kindOf(type);
    return kind === "heartbeat" ? "notification" : kind;
  };
  return { kindOf, directionOf };
}
