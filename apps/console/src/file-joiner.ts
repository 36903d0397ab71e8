import type { FilePart, Part } from "@proto/core";
import { fromBase64 } from "./files.js";

/** No protocol says whether two parts are one file, so one that was joined keeps what it was made of. */
export type JoinedFile = FilePart & { chunks?: string[] };

type Chunk = FilePart & { bytes: string };

/** How PNG, JPEG, GIF, PDF, RIFF (WebP and WAV) and MP3 files begin, in base64. */
const signatures = /^(iVBORw0KGg|\/9j\/|R0lGOD|JVBERi|UklGR|SUQz)/;

/** A file that may get more chunks, and its place among the parts. */
interface OpenFile {
  index: number;
  first: Chunk;
  chunks: string[];
  content?: Base64Writer;
}

/**
 * Adds the parts of one artifact to a list, with the chunks of a file as one part. A chunk has the
 * name of an earlier file, or has none and comes right after one. It need not have been appended:
 * an A2A agent that does not stream gives all its chunks at once.
 */
export class FileJoiner {
  readonly #parts: Part[];
  readonly #named = new Map<string, OpenFile>();
  #latest?: OpenFile;

  constructor(parts: Part[]) {
    this.#parts = parts;
  }

  /** Two files that both have no name are joined only with `joinsNameless`. */
  add(part: Part, joinsNameless: boolean): void {
    if (!hasContent(part)) this.#parts.push(part);
    else if (!this.#join(part, joinsNameless)) this.#open(part);
  }

  /** Says that the files so far are whole. */
  close(): void {
    this.#named.clear();
    this.#latest = undefined;
  }

  #open(first: Chunk): void {
    this.#latest = { index: this.#parts.push(first) - 1, first, chunks: [first.bytes] };
    if (first.name) this.#named.set(first.name, this.#latest);
  }

  #join(chunk: Chunk, joinsNameless: boolean): boolean {
    const before = this.#latest?.index === this.#parts.length - 1 ? this.#latest : undefined;
    const file = chunk.name ? this.#named.get(chunk.name) : before;
    if (!file || isAnotherFile(chunk, file.first)) return false;
    if (!file.first.name && !joinsNameless) return false;
    try {
      file.content ??= new Base64Writer().write(file.first.bytes);
      file.content.write(chunk.bytes);
    } catch {
      // What is not base64 is shown as it came.
      return false;
    }
    file.chunks.push(chunk.bytes);
    const joined: JoinedFile = { ...file.first, bytes: file.content.text, chunks: file.chunks };
    this.#parts[file.index] = joined;
    this.#latest = file;
    return true;
  }
}

const hasContent = (part: Part): part is Chunk => part.type === "file" && part.bytes !== undefined;

function isAnotherFile(chunk: Chunk, first: Chunk): boolean {
  if (chunk.mediaType && chunk.mediaType !== first.mediaType) return true;
  if (chunk.uri && chunk.uri !== first.uri) return true;
  return signatures.test(chunk.bytes) && signatures.test(first.bytes);
}

/** Joins pieces that each have their own padding, at the cost of the new piece alone. */
class Base64Writer {
  #whole = "";
  /** The last one or two bytes, which do not fill a group of three. */
  #spare = "";

  get text(): string {
    return this.#whole + btoa(this.#spare);
  }

  write(piece: string): this {
    const bytes = this.#spare + fromBase64(piece);
    const end = bytes.length - (bytes.length % 3);
    this.#whole += btoa(bytes.slice(0, end));
    this.#spare = bytes.slice(end);
    return this;
  }
}
