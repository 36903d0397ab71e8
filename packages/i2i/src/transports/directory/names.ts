import { createHash } from "node:crypto";
import { type Bottle, kindOf } from "../../wire/bottle.js";

const digest = (content: string | Uint8Array, length: number) =>
  createHash("sha256").update(content).digest("hex").slice(0, length);

const plain = (text: string) => text.slice(0, 40).replace(/[^\w-]/g, "_");

/** A name as part of a file's name. Two names never share one, even where case is ignored. */
export function keyOf(name: string): string {
  return /^[a-z\d_-]{1,40}$/.test(name) ? name : `${plain(name)}+${digest(name, 12)}`;
}

/**
 * The name of a bottle that we write, such as `to-ada.re-job-1.INFORM.5d41402abc4b2a76.i2i`. It ends
 * in a digest of the text. So a reader knows the file to be whole, and a redelivery replaces it.
 */
export function fileNameOf(bottle: Bottle, recipient: string, text: string): string {
  const subject = bottle.replyTo === undefined ? plain(bottle.id) : `re-${plain(bottle.replyTo)}`;
  return `to-${keyOf(recipient)}.${subject}.${plain(kindOf(bottle))}.${digest(text, 16)}.i2i`;
}

/** The key of the recipient, if the file is one of ours and has not been changed. */
export function recipientKeyOf(fileName: string, bytes: Uint8Array): string | undefined {
  const [, key, sum] = /^to-([^.]+)\..*\.([\da-f]{16})\.i2i$/.exec(fileName) ?? [];
  return sum !== undefined && sum === digest(bytes, 16) ? key : undefined;
}

/** Hidden files, and what editors, downloads and file managers leave beside a document. */
export function isIgnored(fileName: string): boolean {
  return (
    /^[.#~]|~$|___jb_\w+___$|^4913$|^(thumbs\.db|desktop\.ini)$|\.sb-[\w-]+$/i.test(fileName) ||
    /\.(sw[a-p]|swx|te?mp|bak|backup|old|orig|save|part|partial|crdownload|crswap)(\.\d+)?$/i.test(
      fileName,
    )
  );
}

/** A name with the time before it, which no other file has and no file system finds too long. */
export function stamped(fileName: string): string {
  const fitting = Buffer.byteLength(fileName) > 200 ? [...fileName].slice(-50).join("") : fileName;
  return `${Date.now()}-${crypto.randomUUID().slice(0, 8)}.${fitting}`;
}

export function unstamped(stampedName: string): { at: number; fileName: string } {
  const [, at = 0, fileName = stampedName] = /^(\d+)-[\da-f]{8}\.(.+)$/s.exec(stampedName) ?? [];
  return { at: Number(at), fileName };
}
