import { ProtoError } from "@proto/core";
import { durationMs } from "@proto/wire";

/** What came after a `flag` such as `--since`. A duration is fixed now, so that every page has the same span. */
export function whenOf(flag: string, given: string | undefined): string | undefined {
  if (given === undefined || /^\d{4}-|^\d{10,}$/.test(given)) return given;
  const ms = durationMs(given);
  if (!Number.isNaN(ms)) return new Date(Math.max(Date.now() - ms, 0)).toISOString();
  const message = `Expected a duration such as 7d or 12h, a date or a time after ${flag}, not "${given}".`;
  throw new ProtoError("invalid_config", message);
}
