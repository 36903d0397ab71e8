import { type HttpRequest, type Limits, parseJson, stringifyJson } from "@proto/core";
import { jsonResponse, validate } from "@proto/wire";
import type { z } from "zod";

export async function readBody<Value>(
  schema: z.ZodType<Value>,
  request: HttpRequest,
  limits: Limits,
): Promise<Value> {
  return validate(schema, parseJson(await request.text(limits.messageBytes), limits), "body");
}

export const queryOf = ({ query }: HttpRequest) => Object.fromEntries(new URLSearchParams(query));

export const json = (value: object) => jsonResponse(200, stringifyJson(value));
