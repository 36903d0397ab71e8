import type { Readable } from "node:stream";
import { ProtoError } from "@proto/core";

export interface Listing {
  objects: { key: string; size: number; modified?: string }[];
  /** The `cursor` of the next page, if there is one. */
  next?: string;
}

/** One vendor's SDK. Keys are whole, and have been checked. */
export interface Driver {
  put(key: string, bytes: Buffer, mediaType: string, signal?: AbortSignal): Promise<unknown>;
  get(
    key: string,
    signal?: AbortSignal,
  ): Promise<{ body: Readable; size?: number; mediaType?: string }>;
  list(prefix: string, limit: number, cursor?: string, signal?: AbortSignal): Promise<Listing>;
  delete(key: string, signal?: AbortSignal): Promise<unknown>;
  signedUrl(key: string, method: "GET" | "PUT", seconds: number): Promise<string>;
  /** What the store answered, for an error that the SDK threw. Without a status, it did not. */
  replyIn(error: unknown): { status?: number; code?: string; headers?: Record<string, string> };
  close(): void;
}

/** For the failure to import an SDK. They are large, so only those who use one install it. */
export function missing(packages: string): (cause: NodeJS.ErrnoException) => never {
  return (cause) => {
    if (cause.code !== "ERR_MODULE_NOT_FOUND") throw cause;
    const message = `This store needs its vendor's SDK. Run "npm install ${packages}", with --global if proto was installed so.`;
    throw new ProtoError("invalid_config", message, { cause });
  };
}
