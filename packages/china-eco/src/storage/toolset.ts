import { isUtf8 } from "node:buffer";
import {
  type Connection,
  type ConnectOptions,
  createConnection,
  defineToolset,
  type JsonObject,
  ProtoError,
  stringifyJson,
  type ToolDefinition,
  type ToolResult,
  type Toolset,
} from "@proto/core";
import { checked } from "@proto/models/internal";
import * as z from "zod";
import { createStorage, defaultMaxBytes, maxPage, urlSeconds } from "./client.js";
import type { StorageConfig } from "./config.js";

/** What a model can put right, it reads as the tool's result. */
const correctable = ["invalid_request", "not_found", "too_large"];

const key = z.string().describe("The object's path, such as reports/may.txt");

const data = (structured: JsonObject): ToolResult => ({
  parts: [{ type: "text", text: stringifyJson(structured) }],
  structured,
});

/** Presents a bucket as the tools `get`, `list` and `signed_url`, and unless read-only, `put` and `delete`. */
export function connectStorage(
  config: StorageConfig,
  options: ConnectOptions = {},
): Connection<Toolset> {
  const { name = config.bucket } = options;
  const storage = createStorage(config);
  const { maxBytes = defaultMaxBytes } = config;
  const lifetime = urlSeconds(config);

  const tool = <Args>(
    description: string,
    schema: z.ZodType<Args>,
    run: (args: Args, signal: AbortSignal) => Promise<ToolResult>,
  ): ToolDefinition => ({
    description,
    inputSchema: z.toJSONSchema(schema) as JsonObject,
    async call(args, { signal }) {
      try {
        return await run(checked(schema, args), signal);
      } catch (thrown) {
        const { code, message } = ProtoError.from(thrown);
        if (!correctable.includes(code)) throw thrown;
        return { parts: [{ type: "text", text: message }], isError: true };
      }
    },
  });

  const reading = {
    get: tool(
      `Reads an object of up to ${maxBytes} bytes: as text if it is text, and otherwise as a file.`,
      z.strictObject({ key }),
      async ({ key }, signal) => {
        const { bytes, mediaType } = await storage.get(key, { signal });
        if (isUtf8(bytes) && !bytes.includes(0))
          return { parts: [{ type: "text", text: bytes.toString() }] };
        const name = key.split("/").at(-1);
        return { parts: [{ type: "file", name, mediaType, bytes: bytes.toString("base64") }] };
      },
    ),
    list: tool(
      "Lists objects, a page at a time.",
      z.strictObject({
        prefix: z.string().describe("Only keys that begin with this").optional(),
        limit: z.int().min(1).max(maxPage).describe("Default 100").optional(),
        cursor: z.string().describe('The "next" of the page before').optional(),
      }),
      async (query, signal) => data({ ...(await storage.list({ ...query, signal })) }),
    ),
    // An address for uploads would get round the limit on size, so there is none here.
    signed_url: tool(
      "Gives an address from which anyone can download an object, for a limited time.",
      z.strictObject({
        key,
        seconds: z.int().min(1).max(lifetime).describe(`Default ${lifetime}`).optional(),
      }),
      async ({ key, seconds = lifetime }) =>
        data({ url: await storage.signedUrl(key, { seconds }), seconds }),
    ),
  };

  const writing = {
    put: tool(
      `Stores an object of up to ${maxBytes} bytes, in place of any with the same key.`,
      z.strictObject({
        key,
        content: z.string(),
        encoding: z.enum(["text", "base64"]).describe("Of the content. Default text").optional(),
        mediaType: z.string().optional(),
      }),
      async ({ key, content: given, encoding, mediaType }, signal) => {
        const content = encoding === "base64" ? fromBase64(given) : given;
        await storage.put(key, content, { mediaType, signal });
        return data({ key, size: Buffer.byteLength(content) });
      },
    ),
    delete: tool("Deletes an object.", z.strictObject({ key }), async ({ key }, signal) => {
      await storage.delete(key, { signal });
      return data({ deleted: key });
    }),
  };

  return createConnection<Toolset>({
    name,
    port: {
      ...defineToolset(config.readOnly ? reading : { ...writing, ...reading }),
      describe: () => ({ name, description: "An object store" }),
    },
    isDescribedOffline: true,
    close: () => storage.close(),
  });
}

/** Node skips what is not base64, which would store a damaged object. */
function fromBase64(text: string): Buffer {
  const bytes = Buffer.from(text, "base64");
  const bare = (given: string) => given.replace(/[\s=]/g, "");
  if (bare(bytes.toString("base64")) === bare(text)) return bytes;
  throw new ProtoError("invalid_request", "content: expected base64");
}
