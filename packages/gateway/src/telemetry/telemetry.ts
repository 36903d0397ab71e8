import type { Tracer } from "@opentelemetry/api";
import type { Backend, Context, Failure, Logger, ProtoError, Tasks } from "@proto/core";
import type { AskedCall, PortCall } from "../backends/methods.js";
import { type EndedCall, type RefusalReason, refusalReasonOf } from "../records/recorder.js";
import type { CallRecords } from "../records/records.js";
import type { Pricing } from "../spend/pricing.js";
import { History } from "./history.js";
import { createMetrics } from "./metrics.js";
import { aboutCall, Observed } from "./observed.js";
import { startSpan } from "./tracing.js";

const unfinished = ["submitted", "working", "input-required"] as const;

/** Its `tool` and `arguments` are as the caller sent them. */
export interface RefusedCall
  extends Pick<
    EndedCall,
    "caller" | "backend" | "protocol" | "tool" | "method" | "taskId" | "arguments"
  > {
  reason: RefusalReason;
  /** How long it had waited. */
  ms?: number;
  /** Its arguments are kept, as they are with the reason `approval`. */
  isForApproval?: boolean;
  /** Its caller is not to know that the backend exists. */
  isUnserved?: boolean;
}

/** What a gateway notes of its calls: a record, metrics, spans, a log line, and each backend's recent history. */
export class Telemetry {
  readonly #metrics = createMetrics();
  readonly #histories = new Map<string, History>();
  readonly #tracer: Tracer;
  readonly #logger: Logger;
  readonly #records: CallRecords;

  constructor(tracer: Tracer, logger: Logger, records: CallRecords) {
    this.#records = records;
    this.#tracer = tracer;
    this.#logger = logger;
  }

  historyOf(backend: string): History {
    const history = this.#histories.get(backend) ?? new History();
    this.#histories.set(backend, history);
    return history;
  }

  /** The call is to be made with the `context` that this gives. */
  begin(target: Backend, call: PortCall, pricing?: Pricing) {
    const { name: backend, kind } = target;
    const { method, context: given } = call;
    const { recorder, taskCalls } = this.#records;
    const observed = new Observed(backend, call, recorder, pricing);
    const taskId = kind === "agent" ? given.origin?.taskId : undefined;
    if (taskId !== undefined && !given.signal.aborted)
      taskCalls.reached(taskId, given.caller, { backend });
    const span = startSpan(this.#tracer, target, method, given);
    const history = this.historyOf(backend);
    history.active++;

    const end = (error: ProtoError | undefined) => {
      const ended = observed.ended(error);
      const { outcome, ms, spent, protocol = "none" } = ended;
      const failure = outcome === "cancelled" || !error ? undefined : withoutRequest(error);
      // A task's record is made at its ending, which may be in a later run than this.
      if (taskId === undefined && method !== "countTokens") recorder.add(ended);
      history.active--;
      // A check tries what a backend that works may lack.
      if (!given.isCheck) history.add(ms, failure !== undefined);
      const { calls, seconds, tokens } = this.#metrics;
      calls.add([backend, protocol, outcome]);
      seconds.observe([backend], ms / 1000);
      if (spent?.inputTokens) tokens.add([backend, "input"], spent.inputTokens);
      if (spent?.outputTokens) tokens.add([backend, "output"], spent.outputTokens);
      span.end(failure);
      this.#log(method, ended, { failure, trace: span.trace });
      return outcome;
    };

    const { trace } = span;
    const metering = observed.meter?.metering;
    const context = trace === given.trace && !metering ? given : { ...given, trace, metering };
    return { context, observed, end };
  }

  /** Records a call that was refused before it reached its backend. */
  refusedCall({ isUnserved, isForApproval, ...call }: RefusedCall): void {
    const { recorder } = this.#records;
    const { tool, reason, ms = 0 } = call;
    const ended: EndedCall = {
      ...call,
      tool: tool === undefined ? undefined : recorder.toolName(tool),
      outcome: isUnserved ? "unserved" : "refused",
      ms,
      arguments: recorder.argumentsOf(call.arguments, isForApproval || reason === "approval"),
    };
    recorder.add(ended);
    if (reason === "budget" || reason === "no_price") this.#metrics.refusals.add([reason]);
    this.#log(call.method ?? (tool === undefined ? "call" : "callTool"), ended);
  }

  /** As `refusedCall`, for a call of a port at which a guard threw `error`. */
  refusedAt({ name: backend, kind }: Backend, call: AskedCall, error: unknown): void {
    const { caller, origin } = call.context;
    const reason = refusalReasonOf(error);
    // A route may still hand the task to another agent.
    if (kind === "agent" && origin?.taskId !== undefined)
      this.#records.taskCalls.reached(origin.taskId, caller, { backend, refusal: reason });
    else if (call.method !== "countTokens")
      this.refusedCall({ ...aboutCall(backend, call), reason });
  }

  lostRecords(count: number): void {
    this.#metrics.lostRecords.add([], count);
  }

  refused(reason: "caller_limit" | "backend_limit" | "breaker"): void {
    this.#metrics.refusals.add([reason]);
  }

  answered(status: number): void {
    this.#metrics.requests.add([status]);
  }

  reloaded(outcome: "ok" | "error"): void {
    this.#metrics.reloads.add([outcome]);
  }

  /** In Prometheus's text format. While the store is down, its tasks are left out. */
  async render(tasks: Tasks): Promise<{ contentType: string; text: string }> {
    const { active, memory, cpu, tasks: gauge } = this.#metrics;
    const count = async (state: (typeof unfinished)[number]) =>
      gauge.set([state], await tasks.count({ state }, { id: "", admin: true }));
    await Promise.all(unfinished.map(count)).catch(() => gauge.clear());
    for (const [backend, history] of this.#histories) active.set([backend], history.active);
    const { user, system } = process.cpuUsage();
    memory.set([], process.memoryUsage.rss());
    cpu.set([], (user + system) / 1e6);
    const text = Object.values(this.#metrics)
      .map((metric) => metric.render())
      .join("\n");
    return { contentType: "text/plain; version=0.0.4; charset=utf-8", text };
  }

  #log(
    method: string,
    call: EndedCall,
    seen?: { failure?: Failure; trace: Context["trace"] },
  ): void {
    const { failure, trace } = seen ?? {};
    if (!failure && this.#logger.isLevelEnabled?.("debug") === false) return;
    const { backend, protocol = "none", tool, reason } = call;
    const outcome = call.outcome === "unserved" ? "refused" : call.outcome;
    const fields = {
      backend,
      protocol,
      caller: call.caller.id,
      tool,
      ms: Math.round(call.ms),
      trace: trace?.traceparent.slice(3, 35),
    };
    if (failure)
      this.#logger.warn({ ...fields, code: failure.code }, `${method} failed: ${failure.message}`);
    else this.#logger.debug({ ...fields, reason }, `${method} ${outcome}`);
  }
}

/** A backend that finds fault with a request often quotes it, and only its caller is to read that. */
function withoutRequest(error: ProtoError): Failure {
  const { code } = error;
  if (code !== "invalid_request") return error;
  return { code, message: "The request was refused as invalid, and its caller was told why." };
}
