import {
  AppendOnly,
  type Json,
  type JsonObject,
  type Part,
  renderPart,
  stringifyJson,
} from "@proto/core";
import { objectOf, objectsOf, stringOf } from "@proto/core/internal";
import { kept } from "../../native.js";
import { oneOf, textBlock } from "../fields.js";
import { recent } from "../recent.js";

const blockTypes = ["text", "image", "audio", "resource_link", "resource"];

/** A block of a type that v1 lacks is shown as its JSON. */
export function toV1Block(value: Json | undefined): JsonObject {
  const block = objectOf(value);
  return oneOf(block.type, blockTypes) ? block : textBlock(stringifyJson(block));
}

/** What a v1 client has been sent of each message, which it can add to but not replace. */
export class Messages {
  readonly #sent = recent<AppendOnly>();

  append(key: string, block: JsonObject): void {
    this.#next(key, [block], true);
  }

  /** The blocks that a whole message adds to what was sent, or nothing if it differs from that. */
  replace(key: string, content: Json | undefined): JsonObject[] | undefined {
    const { notice, event } = this.#next(key, objectsOf(content), false);
    return notice ? undefined : (event?.artifact.parts.map(toBlock) ?? []);
  }

  /** To `AppendOnly`, a message is an artifact. */
  #next(id: string, blocks: JsonObject[], append: boolean) {
    const sent = this.#sent.get(id) ?? new AppendOnly();
    this.#sent.set(id, sent);
    return sent.next({ type: "artifact", artifact: { id, parts: blocks.map(toPart) }, append });
  }
}

function toPart(block: JsonObject): Part {
  if (block.type !== "text") return { type: "data", data: block };
  return { type: "text", text: stringOf(block.text) ?? "", native: { acp: block } };
}

function toBlock(part: Part): JsonObject {
  return part.type === "data" ? objectOf(part.data) : { ...kept(part), text: renderPart(part) };
}
