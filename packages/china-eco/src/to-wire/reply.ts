import type { JsonObject, ProtoError } from "@proto/core";
import type { Block, ReplyWriter, WholeReply } from "@proto/models";

/** What a frame says, or a whole reply. */
export interface Piece {
  text: string;
  reasoning: string;
  calls: { index: number; id: string; name: string; arguments: string }[];
}

/** How one API wraps the pieces of a reply. */
export interface Envelope {
  /** Each frame repeats the text of those before it. */
  isCumulative?: boolean;
  /** `end` is there for the last frame, and for a reply that is not streamed. */
  body(piece: Piece, end: WholeReply | undefined, number: number): JsonObject;
  frame(body: JsonObject, number: number): string;
  fail(error: ProtoError, number: number): string;
}

const nothing = (): Piece => ({ text: "", reasoning: "", calls: [] });

/** Streams text and reasoning as they come. Calls come whole, in the last frame. */
export class PieceWriter implements ReplyWriter {
  readonly #envelope: Envelope;
  #piece = nothing();
  #frames = 0;

  constructor(envelope: Envelope) {
    this.#envelope = envelope;
  }

  start = () => "";
  open = () => "";
  close = () => "";

  delta({ type }: Block, _index: number, text: string): string {
    if (type === "tool-call") return "";
    this.#piece[type] += text;
    return this.#send();
  }

  finish(reply: WholeReply): string {
    this.#piece.calls = pieceOf(reply).calls;
    return this.#send(reply);
  }

  relay(): never {
    throw new Error("A request without an original is answered with no frames.");
  }

  fail(error: ProtoError): string {
    return this.#envelope.fail(error, this.#frames);
  }

  whole(reply: WholeReply): JsonObject {
    return this.#envelope.body(pieceOf(reply), reply, 0);
  }

  #send(end?: WholeReply): string {
    const number = this.#frames++;
    const body = this.#envelope.body(this.#piece, end, number);
    if (!this.#envelope.isCumulative) this.#piece = nothing();
    return this.#envelope.frame(body, number);
  }
}

function pieceOf({ blocks }: WholeReply): Piece {
  const piece = nothing();
  for (const block of blocks) {
    if (block.type !== "tool-call") piece[block.type] += block.text;
    else {
      const { id, name, text } = block;
      piece.calls.push({ index: piece.calls.length, id, name, arguments: text });
    }
  }
  return piece;
}
