import { type Caller, ProtoError } from "@proto/core";
import {
  type CallLog,
  type CallOutcome,
  callOutcomes,
  type KeyedSums,
  type NumberedCall,
} from "@proto/tasks";
import { type Route, validate } from "@proto/wire";
import * as z from "zod";
import { clip } from "../records/arguments.js";
import { maxToolLength } from "../records/recorder.js";
import { dayMs, dayOf, toDollars } from "../records/units.js";
import { json, queryOf } from "./json.js";
import { since, until } from "./times.js";

const cursor = z
  .string()
  .regex(/^\d{1,15}_\d{1,15}$/, "expected the next of a page before")
  .transform((text) => {
    const [time = 0, id = 0] = text.split("_").map(Number);
    return { time, id };
  });

const callsSchema = z.strictObject({
  caller: z.string().optional(),
  backend: z.string().optional(),
  tool: z.string().optional(),
  outcome: z.enum(["ok", "error", "refused", "cancelled"]).optional(),
  since: since.optional(),
  until: until.optional(),
  limit: z.coerce.number().int().min(1).max(1000).default(50),
  cursor: cursor.optional(),
});

const usageSchema = z.strictObject({
  by: z.enum(["caller", "backend", "day"]).default("caller"),
  caller: z.string().optional(),
  backend: z.string().optional(),
  since: since.default(0),
});

export interface CallsParts {
  /** The log, once it has what this node has recorded so far. */
  callLog(): Promise<CallLog>;
  isRecording(): boolean;
}

/** The record of calls, and its totals. An admin reads everyone's, and any other caller its own. */
export function callRoutes({ callLog, isRecording }: CallsParts): Record<string, Route> {
  // An empty record must not pass for a quiet gateway.
  const reply = (body: object) => json({ ...body, isOff: !isRecording() || undefined });
  return {
    async "GET /calls"({ request, caller }) {
      const query = validate(callsSchema, queryOf(request), "query");
      const { backend, tool, limit } = query;
      const whose = readableBy(caller, query.caller);
      const found = await (await callLog()).list({
        caller: whose,
        backend,
        tool: tool && clip(tool, maxToolLength),
        outcomes: outcomesFor(caller, query.outcome),
        since: query.since,
        after: startOf(query),
        limit: limit + 1,
      });
      const page = found.slice(0, limit);
      const last = found.length > limit ? page.at(-1) : undefined;
      return reply({ calls: page.map(toCall), next: last && `${last.time}_${last.id}` });
    },

    async "GET /usage"({ request, caller }) {
      const query = validate(usageSchema, queryOf(request), "query");
      const { by, backend } = query;
      const whose = readableBy(caller, query.caller);
      const log = await callLog();
      const sums = await log.totals({ by, caller: whose, backend, fromDay: dayOf(query.since) });
      const rows = sums.map((one) => toRow(one, by === "day" ? dateOf(one.key) : one.key));
      return reply({ rows: rows.sort((a, b) => (a.key < b.key ? -1 : 1)) });
    },
  };
}

/** The list goes back in time, so the end of its span is a cursor too. No call has an id below 0. */
function startOf({ cursor, until }: z.output<typeof callsSchema>) {
  if (until === undefined || (cursor && cursor.time < until)) return cursor;
  return { time: until, id: 0 };
}

/** Whose calls a request may read: everyone's, if this gives nothing. */
export function readableBy(reader: Caller, wanted: string | undefined): string | undefined {
  if (reader.admin) return wanted;
  if (wanted === undefined || wanted === reader.id) return reader.id;
  throw new ProtoError("forbidden", 'The calls of other callers take a key with "admin: true".');
}

/** A backend that a caller may not use does not exist for it, and its own record must not say otherwise. */
function outcomesFor(reader: Caller, wanted: CallOutcome | undefined): CallOutcome[] {
  return callOutcomes.filter(
    (outcome) => (reader.admin || outcome !== "unserved") && (!wanted || shown(outcome) === wanted),
  );
}

const shown = (outcome: CallOutcome) => (outcome === "unserved" ? "refused" : outcome);

function toCall({ time, caller, backend, tool, outcome, details }: NumberedCall) {
  const { protocol, ...rest } = details;
  const when = new Date(time).toISOString();
  return { time: when, caller, backend, protocol, tool, outcome: shown(outcome), ...rest };
}

function toRow({ calls, inputTokens, outputTokens, ...sums }: KeyedSums, key: string) {
  const { picodollars, unpricedCalls } = sums;
  const cost = picodollars === 0 && unpricedCalls > 0 ? null : toDollars(picodollars);
  return { key, calls, inputTokens, outputTokens, cost, unpricedCalls: unpricedCalls || undefined };
}

function dateOf(day: string): string {
  return new Date(Number(day) * dayMs).toISOString().slice(0, 10);
}
