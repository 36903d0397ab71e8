import type { BaseMessage, ContentBlock } from "@langchain/core/messages";
import {
  type Context,
  type FilePart,
  isJsonObject,
  type Json,
  type Part,
  parseJson,
  type ReasoningPart,
  renderPart,
  stringifyJson,
} from "@proto/core";

export type Block = ContentBlock;
type Warn = Context["warn"];

/** A message's content: a string if it is all text, which every model takes, or standard blocks. */
export function toContent(parts: readonly Part[]): string | Block[] {
  const blocks = parts.map(toBlock);
  const isText = blocks.every(({ type }) => type === "text");
  return isText ? blocks.map(({ text }) => text).join("\n") : blocks;
}

function toBlock(part: Part): Block {
  if (part.type === "reasoning") return toReasoningBlock(part);
  if (part.type !== "file") return { type: "text", text: renderPart(part) };
  const { mediaType = "application/octet-stream", bytes, uri, name } = part;
  return {
    type: /^(image|audio|video)\//.exec(mediaType)?.[1] ?? "file",
    mimeType: mediaType,
    ...(bytes === undefined ? { url: uri } : { data: bytes }),
    ...(name && { metadata: { filename: name } }),
  };
}

/** The state is text, so that it is safe from the merging of chunks and from a checkpointer. */
export function toReasoningBlock({ text, state }: ReasoningPart): Block {
  return { type: "reasoning", reasoning: text, ...(state && { protoState: stringifyJson(state) }) };
}

/** What a message says, without its tool calls. */
export function partsOf(message: BaseMessage, warn: Warn): Part[] {
  const parts: Part[] = [];
  for (const part of message.contentBlocks.flatMap((block) => fromBlock(block as Block, warn))) {
    const last = parts.at(-1);
    // A piece with state ends the reasoning before it.
    if (part.type === "reasoning" && part.state && last?.type === "reasoning" && !last.state)
      parts[parts.length - 1] = { ...part, text: last.text + part.text };
    else parts.push(part);
  }
  return parts;
}

function fromBlock(block: Block, warn: Warn): Part[] {
  const text = (key: string) => (typeof block[key] === "string" ? block[key] : undefined);
  switch (block.type) {
    case "text":
    case "text-plain":
      if (block.data !== undefined || block.url !== undefined) return [fromFile(block)];
      return text("text") ? [{ type: "text", text: text("text") ?? "" }] : [];
    case "reasoning": {
      const stored = text("protoState");
      const state = stored ? { state: parseJson(stored) as ReasoningPart["state"] } : undefined;
      return [{ type: "reasoning", text: text("reasoning") ?? "", ...state }];
    }
    case "image":
    case "audio":
    case "video":
    case "file":
      if (block.data !== undefined || block.url !== undefined) return [fromFile(block)];
      break;
    case "non_standard":
      // A signature, or redacted reasoning: nothing that could be shown.
      if (isJsonObject(block.value) && /thinking/.test(`${block.value.type}`)) return [];
      break;
    case "tool_call":
    case "tool_call_chunk":
    case "invalid_tool_call":
    case "tool_use":
    case "input_json_delta":
      return [];
  }
  warn({ feature: "content", message: `A LangChain block of type "${block.type}" was left out.` });
  return [];
}

function fromFile({ data, url, mimeType, metadata }: Block): FilePart {
  const name = isJsonObject(metadata) ? metadata.filename : undefined;
  return {
    type: "file",
    ...(typeof name === "string" && { name }),
    ...(typeof mimeType === "string" && { mediaType: mimeType }),
    ...(typeof url === "string" && { uri: url }),
    ...(typeof data === "string" && { bytes: data }),
    ...(data instanceof Uint8Array && { bytes: Buffer.from(data).toString("base64") }),
  };
}

/** Any value of LangChain's as JSON. */
export function toJson(value: unknown): Json {
  return parseJson(stringifyJson(value ?? null));
}

/** JSON for LangChain, whose validator and checkpointers throw at a `bigint`. Digits become text. */
export function toPlain<T extends Json | undefined>(value: T, warn: Warn): T {
  if (value === undefined) return value;
  const text = JSON.stringify(value, (_key, inner) => {
    if (typeof inner !== "bigint") return inner;
    const message = `LangChain has no number that holds ${inner}, so it is given as text.`;
    warn({ feature: "integer", message });
    return `${inner}`;
  });
  return JSON.parse(text);
}
