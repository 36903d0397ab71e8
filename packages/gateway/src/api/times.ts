import { durationMs } from "@proto/wire";
import * as z from "zod";
import { dayMs } from "../records/units.js";

const expectedTime =
  "expected a date, such as 2030-01-31, a time, such as 2030-01-31T12:00:00Z, or a duration, such as 7d";
const isoTime = z.union([z.iso.date(), z.iso.datetime({ offset: true, local: true })]);

/** The start of a span of time, in a query. It is part of the span. */
export const since = z.string().transform(readTime);

/** The end of a span, which is not part of it. A date stands for the end of that day. */
export const until = z.string().transform((given, context) => {
  const isDate = z.iso.date().safeParse(given).success;
  const time = readTime(given, context);
  return isDate ? time + dayMs : time;
});

function readTime(given: string, context: z.RefinementCtx): number {
  // Unix time has ten digits in seconds, and thirteen in milliseconds.
  if (/^(0|\d{10,15})$/.test(given)) return Number(given) * (given.length <= 10 ? 1000 : 1);
  const agoMs = durationMs(given);
  if (!Number.isNaN(agoMs)) return Math.max(Math.floor(Date.now() - agoMs), 0);
  // A "+" that was not escaped has become a space.
  const text = given.replace(/ (?=\d\d:\d\d$)/, "+").replace(/(?<=T\d\d:\d\d)(?=[Z+-])/, ":00");
  const hasZone = !text.includes("T") || /(Z|[+-]\d\d:\d\d)$/.test(text);
  if (isoTime.safeParse(text).success) return Date.parse(hasZone ? text : `${text}Z`);
  context.addIssue(expectedTime);
  return z.NEVER;
}
