import { type HttpRequest, type Limits, ProtoError, parseJson } from "@proto/core";
import { validate } from "@proto/wire";
import type { z } from "zod";

export async function readBody<Value>(
  schema: z.ZodType<Value>,
  request: HttpRequest,
  limits: Limits,
): Promise<Value> {
  return validate(schema, parseJson(await request.text(limits.messageBytes), limits), "body");
}

/** Aborts when the caller leaves, which is how it cancels. */
export function untilDisconnect(request: HttpRequest): AbortSignal {
  const left = new AbortController();
  request.onDisconnect(() => left.abort(new ProtoError("cancelled", "The caller has left.")));
  return left.signal;
}

export function noRoute({ method }: HttpRequest): ProtoError {
  return new ProtoError("not_found", `There is no ${method} at this path.`);
}
