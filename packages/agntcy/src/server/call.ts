import { isDeepStrictEqual } from "node:util";
import {
  type HttpResponse,
  type Json,
  type JsonObject,
  parseJson,
  stringifyJson,
} from "@proto/core";
import type { Serving, Turns } from "@proto/tasks";
import { jsonResponse, type RouteCall, validate } from "@proto/wire";
import type { Holding } from "@proto/wire/internal";
import * as z from "zod";
import type { Webhooks } from "./webhooks.js";

/** One authenticated request, with what its server has. */
export interface Call extends RouteCall, Pick<Serving, "backends" | "tasks" | "limits" | "logger"> {
  defaultAgent?: string;
  webhooks: Webhooks;
  turns: Turns;
  /** What the reply is made of. It is counted until the response ends. */
  holding: Holding;
}

export type Handler = (call: Call) => Promise<HttpResponse>;

export const ok = (body: Json): HttpResponse => jsonResponse(200, stringifyJson(body));
export const noContent: HttpResponse = { status: 204 };

export async function readBody<T>({ request, limits }: Call, schema: z.ZodType<T>): Promise<T> {
  const text = await request.text(limits.messageBytes);
  return validate(schema, text.trim() ? parseJson(text, limits) : {}, "request");
}

export function readQuery<T>({ request }: Call, schema: z.ZodType<T>): T {
  return validate(schema, Object.fromEntries(new URLSearchParams(request.query)), "query");
}

const count = (schema: z.ZodNumber, fallback: number) =>
  z.preprocess(
    (given) => (typeof given === "string" ? Number(given) : (given ?? fallback)),
    schema,
  );

export const pageSchema = z.object({
  limit: count(z.int().min(1).max(1000), 10).prefault(10),
  offset: count(z.int().min(0), 0).prefault(0),
});

/** One page of `items`, which are read no further than that. */
export async function pageOf<T>(
  { holding }: Call,
  items: AsyncIterable<T>,
  { limit, offset }: z.infer<typeof pageSchema>,
): Promise<T[]> {
  const page: T[] = [];
  let skipped = 0;
  for await (const item of items) {
    if (skipped++ >= offset && page.push(holding.add(item)) === limit) break;
  }
  return page;
}

export function hasMetadata(
  metadata: JsonObject | undefined,
  wanted: JsonObject | null | undefined,
): boolean {
  return Object.entries(wanted ?? {}).every(([key, value]) =>
    isDeepStrictEqual(metadata?.[key], value),
  );
}
