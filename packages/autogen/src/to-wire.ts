import {
  type Context,
  type FilePart,
  type JsonObject,
  type Part,
  ProtoError,
  renderPart,
} from "@proto/core";

/** An image is a PNG in base64, whatever it was at first. */
export type Content = string | (string | { data: string })[];

/** One of AutoGen's chat messages, as `dump()` gives it. */
export type ChatMessage = { type: string; source: string; content: Content; target?: string };

/** The caller, as AutoGen names it. */
export const user = "user";

const imageTypes = /^image\/(png|jpeg|gif|webp)$/;

export function toParts(content: Content, label?: string): Part[] {
  const pieces = [content].flat();
  if (label) pieces.unshift(`${label}: ${typeof pieces[0] === "string" ? pieces.shift() : ""}`);
  return pieces.map((piece) =>
    typeof piece === "string"
      ? { type: "text", text: piece }
      : { type: "file", mediaType: "image/png", bytes: piece.data },
  );
}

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
  const isImage = (part: Part) =>
    part.type === "file" && part.bytes && imageTypes.test(part.mediaType ?? "");
  const images = parts.filter(isImage).map((part) => ({ data: (part as FilePart).bytes }));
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
