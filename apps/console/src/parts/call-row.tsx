import type { JsonObject } from "@proto/core";
import { dollars } from "../amounts.js";
import { duration, reveal } from "../format.js";
import { href } from "../place.js";
import { Data } from "./content.js";
import { Badge, Folded, Time, type Tone } from "./ui.js";

export interface Call {
  time: string;
  caller: string;
  /** The key of the coding agent that called for it. */
  via?: string;
  backend: string;
  tool?: string;
  method?: string;
  protocol: string;
  outcome: keyof typeof outcomes;
  reason?: string;
  ms: number;
  inputTokens?: number;
  outputTokens?: number;
  isEstimate?: boolean;
  cost?: number;
  taskId?: string;
  arguments?: JsonObject;
}

export const outcomes = {
  ok: { label: "OK", tone: "good" },
  error: { label: "Error", tone: "bad" },
  refused: { label: "Refused", tone: "wait" },
  cancelled: { label: "Cancelled", tone: "plain" },
} satisfies Record<string, { label: string; tone: Tone }>;

/** Any other reason is the code of an error, which reads well enough. */
const refusals = new Map([
  ["limit", "limit reached"],
  ["budget", "budget spent"],
  ["no_price", "model has no price"],
  ["approval", "not approved"],
  ["rejected", "by the agent"],
]);

export const CallHeadings = () => (
  <tr>
    <th>Time</th>
    <th>Caller</th>
    <th>Backend and tool</th>
    <th>Outcome</th>
    <th class="took">Duration</th>
    <th class="tokens">Tokens</th>
    <th class="cost">Cost</th>
  </tr>
);

export function CallRow({ call }: { call: Call }) {
  const { reason, inputTokens, outputTokens = 0, cost, taskId } = call;
  const { label, tone } = outcomes[call.outcome];
  const isMetered = inputTokens !== undefined;
  return (
    <tr>
      <td class="when">
        <Time at={Date.parse(call.time)} />
        {taskId && <a href={href("tasks", taskId)}>Task</a>}
      </td>
      <td class="whose">
        {reveal(call.caller)}{" "}
        <small>
          {call.protocol}
          {call.via && `, via ${reveal(call.via)}`}
        </small>
      </td>
      <td class="what">
        <strong>{reveal(call.backend)}</strong>{" "}
        <small class="mono">{reveal(call.tool ?? call.method ?? "")}</small>
      </td>
      <td class="outcome">
        <Badge tone={tone}>{label}</Badge>
        {reason && <small>{refusals.get(reason) ?? reason.replaceAll("_", " ")}</small>}
      </td>
      <td class="took">{duration(call.ms)}</td>
      <td class="tokens">
        {isMetered && (
          <>
            {call.isEstimate && "≈ "}
            {inputTokens.toLocaleString()} in <small>{outputTokens.toLocaleString()} out</small>
          </>
        )}
      </td>
      <td class="cost">
        {cost === undefined ? isMetered && "Unknown" : dollars(cost)}{" "}
        {call.isEstimate && cost !== undefined && <small>estimated</small>}
      </td>
      {call.arguments && (
        <td class="given">
          <Folded summary="Arguments" body={<Data value={call.arguments} />} />
        </td>
      )}
    </tr>
  );
}
