import { type JsonObject, ProtoError, stringifyJson } from "@proto/core";
import { ApiClient, asMistake, queryOf } from "../api-client.js";
import type { SourceOptions } from "../open.js";
import { type Layout, printReport, type ReportOptions, shortTime } from "../report.js";
import { whenOf } from "../when.js";

type Options = SourceOptions & ReportOptions & { caller?: string; since?: string };

interface Call {
  time: string;
  caller: string;
  backend: string;
  protocol: string;
  tool?: string;
  method?: string;
  outcome: string;
  reason?: string;
  ms: number;
  inputTokens?: number;
  outputTokens?: number;
  cost?: number;
  isEstimate?: boolean;
  taskId?: string;
  via?: string;
  arguments?: JsonObject;
}

interface Total {
  key: string;
  calls: number;
  inputTokens: number;
  outputTokens: number;
  cost: number | null;
  unpricedCalls?: number;
}

const pageSize = 1000;
const purpose = { subject: "record of calls", asOperator: true };

const callLayout: Layout<Call> = {
  none: "There are no such calls.",
  table: {
    TIME: ({ time }) => shortTime(time),
    CALLER: ({ caller }) => caller,
    BACKEND: ({ backend }) => backend,
    TOOL: ({ tool, method }) => tool ?? (method && `(${method})`),
    PROTOCOL: ({ protocol }) => protocol,
    OUTCOME: ({ outcome, reason }) => (reason ? `${outcome} (${reason})` : outcome),
    MS: ({ ms }) => ms,
    IN: ({ inputTokens }) => inputTokens,
    OUT: ({ outputTokens }) => outputTokens,
    COST: (call) =>
      call.cost === undefined ? costOf(call) : `${call.isEstimate ? "~" : ""}${dollars(call.cost)}`,
  },
  csv: {
    time: ({ time }) => time,
    caller: ({ caller }) => caller,
    backend: ({ backend }) => backend,
    protocol: ({ protocol }) => protocol,
    tool: ({ tool }) => tool,
    outcome: ({ outcome }) => outcome,
    ms: ({ ms }) => ms,
    inputTokens: ({ inputTokens }) => inputTokens,
    outputTokens: ({ outputTokens }) => outputTokens,
    cost: costOf,
    taskId: ({ taskId }) => taskId,
    via: ({ via }) => via,
    method: ({ method }) => method,
    reason: ({ reason }) => reason,
    isEstimate: ({ isEstimate }) => isEstimate,
    arguments: (call) => call.arguments && stringifyJson(call.arguments),
  },
};

export async function calls(
  options: Options & { backend?: string; tool?: string; outcome?: string; limit: string },
): Promise<void> {
  const { caller, backend, tool, outcome } = options;
  const filters = { caller, backend, tool, outcome, since: whenOf("--since", options.since) };
  let left = limitOf(options.limit);
  const api = await ApiClient.open(options, purpose);
  let cursor: string | undefined;
  async function* pages() {
    do {
      const query = queryOf({ ...filters, cursor, limit: `${Math.min(left, pageSize)}` });
      const page = await api
        .json<{ calls: Call[]; next?: string }>("GET", `/calls${query}`)
        .catch(asMistake);
      yield page.calls;
      left -= page.calls.length;
      cursor = page.next;
    } while (cursor && left > 0);
  }
  await printReport(pages(), callLayout, options);
  if (cursor)
    process.stderr.write("There are more. Raise --limit to see them, or give --limit all.\n");
}

export async function usage(options: Options & { by: string }): Promise<void> {
  const { by, caller } = options;
  const query = queryOf({ by, caller, since: whenOf("--since", options.since) });
  const api = await ApiClient.open(options, purpose);
  const { rows } = await api.json<{ rows: Total[] }>("GET", `/usage${query}`).catch(asMistake);
  const layout: Layout<Total> = {
    none: "There were no calls.",
    table: {
      [by.toUpperCase()]: ({ key }) => key,
      CALLS: ({ calls }) => calls,
      IN: ({ inputTokens }) => inputTokens,
      OUT: ({ outputTokens }) => outputTokens,
      COST: ({ cost, unpricedCalls }) =>
        cost === null ? "unknown" : `${dollars(cost)}${unpricedCalls ? " + unknown" : ""}`,
    },
    csv: {
      [by]: ({ key }) => key,
      calls: ({ calls }) => calls,
      inputTokens: ({ inputTokens }) => inputTokens,
      outputTokens: ({ outputTokens }) => outputTokens,
      cost: ({ cost }) => cost ?? "unknown",
      unpricedCalls: ({ unpricedCalls }) => unpricedCalls ?? 0,
    },
  };
  await printReport([rows], layout, options);
}

/** A call that used no tokens has no cost, and one that did has a cost even if nobody knows it. */
function costOf({ cost, inputTokens }: Call): number | "unknown" | undefined {
  return cost ?? (inputTokens === undefined ? undefined : "unknown");
}

/** In cents, or as exactly as it takes for a small amount not to look like nothing. */
function dollars(amount: number): string {
  if (amount === 0 || amount >= 0.1) return `$${amount.toFixed(2)}`;
  return `$${amount.toLocaleString("en-US", { maximumSignificantDigits: 3 })}`;
}

function limitOf(text: string): number {
  if (text === "all") return Number.POSITIVE_INFINITY;
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new ProtoError(
    "invalid_config",
    `Expected a number or "all" after --limit, not "${text}".`,
  );
}
