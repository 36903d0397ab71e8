import { isJsonObject, type Json, type JsonObject, ProtoError } from "@proto/core";
import { RpcError } from "@proto/wire";
import { mcpCodes } from "./errors.js";
import { at, metaKeys, metaOf } from "./wire.js";

export const sessionHeader = "mcp-session-id";
export const versionHeader = "mcp-protocol-version";

const wrapped = /^=\?base64\?(.*)\?=$/;
const plain = /^([\x21-\x7e]([\x20-\x7e]*[\x21-\x7e])?)?$/;

/** The param that `Mcp-Name` repeats, by method. */
const nameParams = new Map([
  ["tools/call", "name"],
  ["prompts/get", "name"],
  ["resources/read", "uri"],
  ["tasks/get", "taskId"],
  ["tasks/update", "taskId"],
  ["tasks/cancel", "taskId"],
]);

/** The headers in which a modern request repeats its body, for proxies that read no JSON. */
export function mirrorHeaders(method: string, params?: JsonObject): Record<string, string> {
  return Object.fromEntries(
    mirrored(method, params).map(([name, value]) => [name, encodeHeader(value)]),
  );
}

/** Throws unless the headers agree with the body: a proxy may have acted on them. */
export function checkMirrorHeaders(
  method: string,
  params: JsonObject | undefined,
  header: (name: string) => string | undefined,
): void {
  for (const [name, expected] of mirrored(method, params)) {
    const value = header(name);
    if (value === undefined || decodeHeader(value) !== expected) throw mismatch(name, value);
  }
}

function mismatch(name: string, value: string | undefined): RpcError {
  const fault = value === undefined ? "is missing" : "differs from the body";
  return new RpcError({ code: mcpCodes.headerMismatch, message: `The header ${name} ${fault}.` });
}

function mirrored(method: string, params: JsonObject | undefined): [string, string][] {
  const nameParam = nameParams.get(method);
  const fields = {
    [versionHeader]: metaOf(params)?.[metaKeys.protocolVersion],
    "mcp-method": method,
    "mcp-name": nameParam && params?.[nameParam],
  };
  return Object.entries(fields).filter(
    (entry): entry is [string, string] => typeof entry[1] === "string",
  );
}

function encodeHeader(value: string): string {
  if (plain.test(value) && !wrapped.test(value)) return value;
  return `=?base64?${Buffer.from(value).toString("base64")}?=`;
}

/** Gives nothing for damaged base64, which a proxy may have read otherwise than Node would. */
function decodeHeader(value: string): string | undefined {
  const encoded = wrapped.exec(value)?.[1];
  if (encoded === undefined) return value;
  const bytes = Buffer.from(encoded, "base64");
  return bytes.toString("base64") === encoded ? bytes.toString() : undefined;
}

/** An argument that a modern request repeats in a header, as its schema's `x-mcp-header` asks. */
export interface ParamHeader {
  name: string;
  path: string[];
}

const annotation = "x-mcp-header";
const token = /^[\w!#$%&'*+.^`|~-]+$/;
const primitives: readonly unknown[] = ["string", "integer", "boolean"];
/** Their values are data and not schemas, so an annotation in them is none. */
const dataKeywords = new Set(["const", "default", "enum", "examples"]);

/** Throws, saying why, if an annotation breaks the rules. */
export function readParamHeaders(inputSchema: JsonObject): ParamHeader[] {
  const found = new Map<string, ParamHeader>();
  /** `path` is there for as long as the way has led through `properties` alone. */
  const visit = (schema: Json | undefined, path: string[] | undefined): void => {
    if (Array.isArray(schema)) for (const item of schema) visit(item, undefined);
    if (!isJsonObject(schema)) return;
    const value = schema[annotation];
    if (value !== undefined) {
      const refuse = (why: string) => new ProtoError("backend_failed", `Its ${annotation} ${why}.`);
      if (typeof value !== "string" || !token.test(value)) throw refuse("is no header's name");
      if (!path?.length) throw refuse("is not on a property of its arguments");
      const types = [schema.type].flat().filter((type) => type !== "null");
      if (types.length === 0 || !types.every((type) => primitives.includes(type))) {
        throw refuse("is not on a string, an integer or a boolean");
      }
      const name = `mcp-param-${value.toLowerCase()}`;
      if (found.has(name)) throw refuse(`names "${value}" twice`);
      found.set(name, { name, path });
    }
    for (const [keyword, child] of Object.entries(schema)) {
      if (keyword === "properties" && isJsonObject(child)) {
        for (const [key, property] of Object.entries(child))
          visit(property, path && [...path, key]);
      } else if (!dataKeywords.has(keyword)) visit(child, undefined);
    }
  };
  visit(inputSchema, []);
  return [...found.values()];
}

export function writeParamHeaders(headers: ParamHeader[], args: Json | undefined) {
  const written: Record<string, string> = {};
  for (const { name, path } of headers) {
    const value = at(args, ...path);
    if (value !== undefined && typeof value !== "object") written[name] = encodeHeader(`${value}`);
  }
  return written;
}

/** Throws unless the headers agree with the arguments: a proxy may have acted on them. */
export function checkParamHeaders(
  headers: ParamHeader[],
  args: Json | undefined,
  header: (name: string) => string | undefined,
): void {
  for (const { name, path } of headers) {
    const value = at(args, ...path);
    const sent = header(name);
    if (sent === undefined && (value === undefined || typeof value === "object")) continue;
    const text = sent === undefined ? undefined : decodeHeader(sent);
    const isSame = typeof value === "number" && text ? Number(text) === value : text === `${value}`;
    if (value === undefined || !isSame) throw mismatch(name, sent);
  }
}
