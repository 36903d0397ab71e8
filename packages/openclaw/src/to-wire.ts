import { type FilePart, type Part, ProtoError, renderPart, type Warning } from "@proto/core";
import type { Hello } from "./wire.js";

export type Prompt = {
  message: string;
  attachments?: { type: string; mimeType: string; fileName?: string; content: string }[];
};

/** What `chat.send` carries of a message: one text, and the files whose content is at hand. */
export function toPrompt(parts: readonly Part[], warn: (warning: Warning) => void): Prompt {
  const files = parts.filter(hasContent);
  const lines = parts.flatMap((part) => {
    if (hasContent(part)) return [];
    if (part.type !== "text") {
      const what = part.type === "file" ? "file without content" : `${part.type} part`;
      warn({ feature: part.type, message: `OpenClaw takes no ${what}, so it was sent as text.` });
    }
    return renderPart(part);
  });
  const attachments = files.map(({ name, mediaType = "application/octet-stream", bytes }) => ({
    type: mediaType.startsWith("image/") ? "image" : "file",
    mimeType: mediaType,
    fileName: name,
    content: bytes,
  }));
  return { message: lines.join("\n"), attachments: files.length > 0 ? attachments : undefined };
}

const hasContent = (part: Part): part is FilePart & { bytes: string } =>
  part.type === "file" && part.bytes !== undefined;

/**
 * OpenClaw obeys these anywhere in a message: `/exec ask=off security=full` has the turn run its
 * commands unasked, whatever the gateway's config says. Only an admin may send text as mere text.
 */
const directive = /(?<![\w/.~])\/(exec|elevated|elev|approve|bash)(?![\w/-]|\.\w)/i;

/** Refuses a text with which its sender could grant a permission, or do away with the asking. */
export function checkDirectives({ message }: Prompt): void {
  // Before it looks, OpenClaw drops control characters, and reads a written "\n" as a blank.
  const asRead = message.replace(/[^\P{Cc}\t\n\r]/gu, "");
  const [found] = directive.exec(asRead.replaceAll("\\n", " ")) ?? [];
  if (!found) return;
  const advice = "Write it without the slash, or send the text as a file.";
  throw new ProtoError(
    "forbidden",
    `OpenClaw would take ${found} as an order about permissions. ${advice}`,
  );
}

export function checkAttachments({ attachments = [] }: Prompt, hello: Hello | undefined): void {
  const limits = hello?.policy.attachments;
  if (!limits) return;
  for (const { type, fileName = `The ${type}`, content } of attachments) {
    const limit = type === "image" ? limits.maxImageBytes : limits.maxBytes;
    if (Buffer.byteLength(content, "base64") > limit)
      throw new ProtoError("too_large", `${fileName} is past OpenClaw's limit of ${limit} bytes.`);
  }
}
