import { crc32 } from "node:zlib";
import { type OutputEvent, stringifyJson } from "@proto/core";
import { replyId } from "../conventions.js";
import { fromWireArtifact } from "../from-wire.js";
import type { Warn } from "../to-wire.js";
import type { WireArtifact, WirePart } from "../wire.js";
import type { Mark } from "./handle.js";

/**
 * Turns artifacts into events, and remembers how far each has got, so that a snapshot gives only what
 * is new. It counts characters and not parts, because a snapshot may have joined the chunks.
 */
export class ArtifactReader {
  readonly #marks: Map<string, Mark>;
  /** Marks from a stored handle. The caller may have been given more after that was written. */
  readonly #restored: Set<Mark>;
  readonly #warn: Warn;

  constructor(marks: Mark[], warn: Warn) {
    this.#marks = new Map(marks.map((mark) => [mark.id, mark]));
    this.#restored = new Set(marks);
    this.#warn = warn;
  }

  get marks(): Mark[] {
    return [...this.#marks.values()];
  }

  update(artifact: WireArtifact, append?: boolean, last?: boolean): OutputEvent | undefined {
    const { artifactId: id, parts } = artifact;
    const earlier = this.#marks.get(id);
    this.#marks.set(id, advance((append && earlier) || start(id), parts));
    if (id !== replyId)
      return { type: "artifact", artifact: fromWireArtifact(artifact), append, last };
    if (!append && earlier?.size) {
      const message = "The agent began its reply again. The text before that is void.";
      this.#warn({ feature: "restart", message });
    }
    const text = parts.map((part) => part.text).join("");
    return text ? { type: "text", text } : undefined;
  }

  snapshot(artifact: WireArtifact, isFinal: boolean): OutputEvent | undefined {
    const last = isFinal || undefined;
    const mark = this.#marks.get(artifact.artifactId);
    if (!mark) return this.update(artifact, undefined, last);
    const [head, tail] = split(artifact.parts, mark.size);
    const isContinued = advance(start(mark.id), head).sum === mark.sum;
    if (isContinued && tail.length === 0) return undefined;
    // Replacing an artifact repeats nothing, whatever the caller has. Text cannot be replaced.
    const canAppend = isContinued && (mark.id === replyId || !this.#restored.has(mark));
    return canAppend
      ? this.update({ ...artifact, parts: tail }, true, last)
      : this.update(artifact, undefined, last);
  }
}

function start(id: string): Mark {
  return { id, size: 0, sum: 0 };
}

function advance({ id, size, sum }: Mark, parts: readonly WirePart[]): Mark {
  for (const { text, raw, url, data } of parts) {
    if (text === "") continue;
    size += text?.length ?? 1;
    // UTF-16, because a chunk may end between the halves of a surrogate pair.
    sum = crc32(Buffer.from(text ?? raw ?? url ?? stringifyJson(data ?? null), "utf16le"), sum);
  }
  return { id, size, sum };
}

function split(parts: readonly WirePart[], size: number): [head: WirePart[], tail: WirePart[]] {
  const head: WirePart[] = [];
  const tail: WirePart[] = [];
  let left = size;
  for (const part of parts) {
    const length = part.text?.length ?? 1;
    if (length <= Math.max(left, 0)) head.push(part);
    else if (left <= 0) tail.push(part);
    else {
      head.push({ text: part.text?.slice(0, left) });
      tail.push({ ...part, text: part.text?.slice(left) });
    }
    left -= length;
  }
  return [head, tail];
}
