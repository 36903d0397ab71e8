import { type Json, type JsonObject, stringifyJson } from "@proto/core";
import { objectOf } from "../../native.js";
import { objectsOf, oneOf, stringOf, textBlock } from "../fields.js";
import { recent } from "../recent.js";

const blockTypes = ["text", "image", "audio", "resource_link", "resource"];

/** A block of a type that v1 lacks is shown as its JSON. */
export function toV1Block(value: Json | undefined): JsonObject {
  const block = objectOf(value);
  return oneOf(block.type, blockTypes) ? block : textBlock(stringifyJson(block));
}

/** Enough of a message to tell whether another version of it starts the same. */
type Digest = { length: number; hash: number };
const empty: Digest = { length: 0, hash: 0x811c9dc5 };

/** What a v1 client has been sent of each message, which it can add to but not replace. */
export class Messages {
  readonly #sent = recent<Digest>();

  append(key: string, block: JsonObject): void {
    this.#sent.set(key, extended(this.#sent.get(key) ?? empty, comparable(block)));
  }

  /** The blocks that a whole message adds to what was sent, or nothing if it differs from that. */
  replace(key: string, content: Json | undefined): JsonObject[] | undefined {
    const sent = this.#sent.get(key) ?? empty;
    const blocks = objectsOf(content);
    const texts = blocks.map(comparable);
    const whole = texts.join("");
    const start = extended(empty, whole.slice(0, sent.length));
    this.#sent.set(key, extended(start, whole.slice(sent.length)));
    if (start.length !== sent.length || start.hash !== sent.hash) return undefined;

    let skipped = sent.length;
    return blocks.flatMap((block, index) => {
      const rest = texts[index]?.slice(Math.max(skipped, 0));
      skipped -= texts[index]?.length ?? 0;
      if (!rest) return [];
      return [block.type === "text" ? { ...block, text: rest } : block];
    });
  }
}

/** Text is compared however it was cut into blocks. */
function comparable(block: JsonObject): string {
  return block.type === "text" ? (stringOf(block.text) ?? "") : stringifyJson(block);
}

/** FNV-1a, which can be carried on from chunk to chunk. */
function extended({ length, hash }: Digest, text: string): Digest {
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return { length: length + text.length, hash };
}
