import { isUtf8 } from "node:buffer";
import { constants } from "node:fs";
import { type FileHandle, mkdir, open } from "node:fs/promises";
import { dirname } from "node:path";
import { type JsonObject, ProtoError } from "@proto/core";
import { validate } from "@proto/wire";
import { readRequest, writeRequest } from "../../wire.js";
import { confine } from "./confine.js";

const { O_RDONLY, O_WRONLY, O_CREAT, O_NOFOLLOW = 0, O_NONBLOCK = 0 } = constants;

/** The files that an agent is served: those below `root` that are not private. */
export interface Folder {
  root: string;
  isPrivate?(path: string): boolean;
}

export async function readTextFile(
  folder: Folder,
  params: unknown,
  maxBytes: number,
): Promise<JsonObject> {
  const { path, line = 1, limit } = validate(readRequest, params, "params");
  const bytes = await withFile(path, await locate(folder, path), O_RDONLY, (file, size) => {
    if (size <= maxBytes) return file.readFile();
    throw new ProtoError(
      "too_large",
      `"${path}" is larger than limits.messageBytes (${maxBytes}).`,
    );
  });
  // An agent writes back what it read, so a character that was replaced would be lost for good.
  if (!isUtf8(bytes)) throw new ProtoError("invalid_request", `"${path}" is not UTF-8 text.`);
  const content = bytes.toString();
  if (line <= 1 && limit === undefined) return { content };
  const start = Math.max(line - 1, 0);
  const lines = content.split(/(?<=\n)/);
  return { content: lines.slice(start, limit === undefined ? limit : start + limit).join("") };
}

export async function writeTextFile(folder: Folder, params: unknown): Promise<JsonObject> {
  const { path, content } = validate(writeRequest, params, "params");
  const real = await locate(folder, path);
  await mkdir(dirname(real), { recursive: true }).catch((error) =>
    Promise.reject(failure(path, error)),
  );
  await withFile(path, real, O_WRONLY | O_CREAT, async (file) => {
    await file.truncate();
    await file.writeFile(content);
  });
  return {};
}

async function locate({ root, isPrivate }: Folder, path: string): Promise<string> {
  const real = await confine(root, path);
  if (isPrivate?.(path) || isPrivate?.(real))
    throw new ProtoError("forbidden", `"${path}" is private to the gateway.`);
  return real;
}

/** The flags keep out a link that was put there since the check, and a pipe, which would block. */
async function withFile<T>(
  path: string,
  real: string,
  flags: number,
  work: (file: FileHandle, size: number) => Promise<T>,
): Promise<T> {
  let file: FileHandle | undefined;
  try {
    file = await open(real, flags | O_NOFOLLOW | O_NONBLOCK);
    const stats = await file.stat();
    if (!stats.isFile()) throw new ProtoError("invalid_request", `"${path}" is not a file.`);
    return await work(file, stats.size);
  } catch (error) {
    throw failure(path, error);
  } finally {
    await file?.close();
  }
}

function failure(path: string, cause: unknown): ProtoError {
  if (cause instanceof ProtoError) return cause;
  const { code } = cause as NodeJS.ErrnoException;
  return code === "ENOENT"
    ? new ProtoError("not_found", `There is no file "${path}".`, { cause })
    : new ProtoError("backend_failed", `"${path}" cannot be used (${code}).`, { cause });
}
