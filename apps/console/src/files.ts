import { type FilePart, type Part, renderPart, stringifyJson } from "@proto/core";
import { withoutHidden } from "./format.js";

const extensions: Record<string, string> = {
  "application/gzip": "gz",
  "application/json": "json",
  "application/pdf": "pdf",
  "application/xml": "xml",
  "application/yaml": "yaml",
  "application/zip": "zip",
  "audio/mpeg": "mp3",
  "audio/wav": "wav",
  "image/avif": "avif",
  "image/gif": "gif",
  "image/jpeg": "jpg",
  "image/png": "png",
  "image/svg+xml": "svg",
  "image/webp": "webp",
  "text/csv": "csv",
  "text/html": "html",
  "text/markdown": "md",
  "text/plain": "txt",
  "video/mp4": "mp4",
};

const textTypes = /^text\/|[/+-](json|jsonl|ndjson|xml|yaml|toml|javascript|typescript|sh|sql)$/;

/** A media type without its parameters. */
export const essenceOf = (mediaType = "") => mediaType.replace(/;.*/s, "").trim().toLowerCase();

/** With its dot, or empty. */
export const extensionOf = (name = "") => /\.\d?[a-z][a-z\d]{0,9}$/i.exec(name)?.[0] ?? "";

/** A title as the name of a file, which gets the extension of its type if it has none. */
function withExtension(title: string, mediaType?: string): string {
  const essence = essenceOf(mediaType);
  const isKnown = Object.hasOwn(extensions, essence);
  return isKnown && !extensionOf(title) ? `${title}.${extensions[essence]}` : title;
}

/**
 * The title of a file's artifact, if that names a file of its kind. Otherwise the file's own name, or
 * with none, the title or the end of its address, whichever looks like one.
 */
export function nameOf({ name, uri, mediaType }: FilePart, title = ""): string {
  const isTitleFit = extensionOf(title) && ["", extensionOf(title)].includes(extensionOf(name));
  if (name) return isTitleFit ? title : name;
  const end = lastSegment(uri);
  return [title, end].find(extensionOf) ?? withExtension(title || end || "file", mediaType);
}

function lastSegment(uri = ""): string {
  const segment = /^(?!data:)[^?#]*\/([^/?#]+)(?:[?#]|$)/i.exec(uri)?.[1] ?? "";
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

/** Gives a character for each byte. It takes the URL-safe alphabet too, as protobuf's JSON does. */
export const fromBase64 = (text: string) => atob(text.replaceAll("-", "+").replaceAll("_", "/"));

/** Throws if the content is not base64. */
export function bytesOf(base64: string): Uint8Array<ArrayBuffer> {
  const characters = fromBase64(base64);
  const bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = characters.charCodeAt(index);
  return bytes;
}

/** A file's content if it is text. A resource, or a file with no type, is text if it reads as such. */
export function textIn({ bytes, mediaType = "", uri }: FilePart): string | undefined {
  const essence = essenceOf(mediaType);
  const isMedia = /^(image|audio|video)\/|\/pdf$/.test(essence);
  const mayBeText = textTypes.test(essence) || essence === "" || (uri !== undefined && !isMedia);
  if (!bytes || !mayBeText) return undefined;
  const charset = /;\s*charset="?([\w-]+)/i.exec(mediaType)?.[1];
  try {
    // A file that is still coming may end within a character.
    const text = new TextDecoder(charset, { fatal: true }).decode(bytesOf(bytes), { stream: true });
    return text.includes("\0") ? undefined : text;
  } catch {
    return undefined;
  }
}

/** Parts as one file: data alone is JSON, with several values as an array, and anything else is text. */
export function asDocument(parts: Part[], title?: string): { name: string; text: string } {
  const values = parts.flatMap((part) => (part.type === "data" ? [part.data] : []));
  const isJson = values.length > 0 && values.length === parts.length;
  const name = withExtension(title || "artifact", isJson ? "application/json" : "text/plain");
  if (!isJson || /\.(jsonl|ndjson)$/i.test(name))
    return { name, text: parts.map(renderPart).join("\n") };
  return { name, text: `${stringifyJson(values.length > 1 ? values : values[0], 2)}\n` };
}

/** A name that has no folder in it, and is what it looks like. */
export const plainName = (name: string) =>
  withoutHidden(name)
    .replace(/[\\/]+/g, "_")
    .replace(/\s/g, " ");

export function download(name: string, content: BlobPart): void {
  // Under its own type, a blob could be opened as a page of this origin.
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: plainName(name) }).click();
  URL.revokeObjectURL(href);
}
