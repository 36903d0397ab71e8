import type { JsonObject, Native } from "@proto/core";

// What the neutral model has no field for travels as `native.acp`, under its wire names. Our own
// notes on how to restore something start with `$`, as no field of ACP does.

/** `fields` without those that are undefined, or nothing if that leaves none. */
export function present(fields: JsonObject): JsonObject | undefined {
  const entries = Object.entries(fields).filter(([, value]) => value !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** To be spread into a neutral value. It adds nothing when no field was left over. */
export function keep(leftovers: JsonObject): { native?: Native } {
  const acp = present(leftovers);
  return acp ? { native: { acp } } : {};
}

/** What `keep` put on a neutral value. */
export function kept(value: { native?: Native }): JsonObject {
  return value.native?.acp ?? {};
}
