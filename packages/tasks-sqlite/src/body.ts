import { parseJson, stringifyJson } from "@proto/core";

/** What is stored has passed the limits once, and is now wrapped in a few more levels. */
const unlimited = { jsonDepth: Number.POSITIVE_INFINITY };

/** Throws for what could be written and never read, which would fail each listing that met it. */
export function toBody(value: unknown): string {
  const body = stringifyJson(value);
  if (body.includes('"__proto__"')) parseJson(body, unlimited);
  return body;
}

export function fromBody<Value>(body: string): Value {
  return parseJson(body, unlimited) as Value;
}
