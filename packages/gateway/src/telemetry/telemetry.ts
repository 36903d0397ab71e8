import type { Tracer } from "@opentelemetry/api";
import type { Backend, Context, Failure, Logger, Tasks, Usage } from "@proto/core";
import { History } from "./history.js";
import { createMetrics } from "./metrics.js";
import { startSpan } from "./tracing.js";

const unfinished = ["submitted", "working", "input-required"] as const;

/** What a gateway notes of its calls: metrics, spans, a log line, and each backend's recent history. */
export class Telemetry {
  readonly #metrics = createMetrics();
  readonly #histories = new Map<string, History>();
  readonly #tracer: Tracer;
  readonly #logger: Logger;

  constructor(tracer: Tracer, logger: Logger) {
    this.#tracer = tracer;
    this.#logger = logger;
  }

  historyOf(backend: string): History {
    const history = this.#histories.get(backend) ?? new History();
    this.#histories.set(backend, history);
    return history;
  }

  begin(target: Backend, method: string, context: Context) {
    const { name: backend } = target;
    const startedAt = performance.now();
    const span = startSpan(this.#tracer, target, method, context);
    const history = this.historyOf(backend);
    history.active++;
    const end = (given: Failure | undefined) => {
      const ms = performance.now() - startedAt;
      const isLeft = given?.code === "cancelled" || given?.code === "shutdown";
      const failure = isLeft ? undefined : given;
      const outcome = isLeft ? "cancelled" : failure ? "error" : "ok";
      const protocol = context.peer?.protocol ?? "none";
      history.active--;
      history.add(ms, failure?.message);
      if (!isLeft)
        history.problem =
          failure?.code === "unavailable" || failure?.code === "timeout"
            ? failure.message
            : undefined;
      this.#metrics.calls.add([backend, protocol, outcome]);
      this.#metrics.seconds.observe([backend], ms / 1000);
      span.end(failure);
      if (!failure && this.#logger.isLevelEnabled?.("debug") === false) return;
      const fields = {
        backend,
        protocol,
        caller: context.caller.id,
        ms: Math.round(ms),
        trace: span.trace?.traceparent.slice(3, 35),
      };
      if (failure)
        this.#logger.warn(
          { ...fields, code: failure.code },
          `${method} failed: ${failure.message}`,
        );
      else this.#logger.debug(fields, `${method} ${outcome}`);
    };
    return { trace: span.trace, end };
  }

  used(backend: string, { inputTokens, outputTokens }: Usage): void {
    if (inputTokens > 0) this.#metrics.tokens.add([backend, "input"], inputTokens);
    if (outputTokens > 0) this.#metrics.tokens.add([backend, "output"], outputTokens);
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
}
