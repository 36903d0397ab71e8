import {
  type Context,
  type FilePart,
  type JsonObject,
  type Part,
  ProtoError,
  renderPart,
} from "@proto/core";
import { user } from "./wire.js";

export const imageTypes = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/** Parts as text, with a warning for each file whose content that leaves behind. */
export function toText(parts: Part[], warn: Context["warn"]): string {
  for (const part of parts) {
    if (part.type !== "file" || !part.bytes) continue;
    const message = `AutoGen is told of ${renderPart(part)}, but is not given its content.`;
    warn({ feature: "files", message });
  }
  return parts.map(renderPart).join("\n");
}

/** The caller's message. A swarm that had handed off to it takes a reply only as a handoff. */
export function toTask(parts: Part[], target: string | undefined, context: Context): JsonObject[] {
  const isImage = (part: Part): part is FilePart =>
    part.type === "file" && Boolean(part.bytes) && imageTypes.includes(part.mediaType ?? "");
  const images = parts.filter(isImage).map(({ bytes }) => ({ data: bytes }));
  const others = parts.filter((part) => !isImage(part));
  const text = toText(others, context.warn);
  if (others.some(({ type }) => type === "data"))
    context.warn({ feature: "data", message: "AutoGen is given data as JSON text." });
  if (!text && images.length === 0)
    throw new ProtoError("invalid_request", "The message is empty.");
  const task: JsonObject[] = [];
  if (images.length > 0) task.push({ type: "MultiModalMessage", source: user, content: images });
  if (target) task.push({ type: "HandoffMessage", source: user, content: text, target });
  else if (text) task.push({ type: "TextMessage", source: user, content: text });
  return task;
}
