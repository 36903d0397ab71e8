import type { RetryPolicy } from "@proto/core";
import { defaultReconnectTimeoutMs } from "@proto/core/internal";
import * as z from "zod";

const unitsMs: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const form = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/;
const expected = "expected a duration, such as 90s, 15m or 24h";

/** A setting such as `90s`. A bare number is refused, since people disagree on its unit. */
export const durationField = z.string(expected).regex(form, expected);

/** The milliseconds of a duration that `durationField` has accepted. */
export function durationMs(duration: string): number {
  const [, amount, unit = ""] = form.exec(duration) ?? [];
  return Number(amount) * (unitsMs[unit] ?? Number.NaN);
}

/** The setting of every backend whose tasks outlast a connection. */
export const reconnectFields = { reconnectTimeout: durationField.optional() };

/** That setting, as `followRemote` and `retry` take it. */
export function reconnectPolicy({ reconnectTimeout }: { reconnectTimeout?: string }): RetryPolicy {
  return { timeoutMs: reconnectTimeout ? durationMs(reconnectTimeout) : defaultReconnectTimeoutMs };
}
