import {
  type Agent,
  type AgentBackend,
  type AgentEvent,
  type Backend,
  type Caller,
  type Context,
  type Failure,
  type ModelEvent,
  type OtherNames,
  ProtoError,
  type Redactor,
  type Toolset,
  type ToolsetBackend,
} from "@proto/core";
import { isShutdown, keptInMemory } from "@proto/core/internal";
import type { Budgets } from "../budgets/budgets.js";
import { Health } from "../health/health.js";
import type { Release } from "../limits/quota.js";
import { andThen, isLimiting, type Quotas } from "../limits/quotas.js";
import type { Telemetry } from "../telemetry/telemetry.js";
import { Breaker } from "./breaker.js";
import type { Connected } from "./connected.js";
import { intercepted, type PortCall } from "./methods.js";
import { TimeLimit, type TimeLimits } from "./time-limit.js";

const defaultSilenceMs = 10 * 60_000;

/** What each backend needs of the gateway around it. */
export interface GatewayServices {
  telemetry: Telemetry;
  redactor: Redactor;
  quotas: Quotas;
  budgets: Budgets;
  approvals: { guard(served: Served, backend: ToolsetBackend): ToolsetBackend };
  credentialOf(caller: Caller): string | undefined;
}

/** A backend behind its limits. Every call passes here, an agent's own use of it too, and is measured. */
export class Served {
  readonly backend: Backend;
  readonly connected: Connected;
  readonly madeAt = Date.now();
  readonly health: Health;
  /** What a new config has put under its name. Whoever still holds this one reaches that. */
  successor?: Served;
  readonly #services: GatewayServices;
  readonly #breaker?: Breaker;
  readonly #timeLimits: TimeLimits;
  #open = 0;
  #isClosed = false;

  constructor(connected: Connected, services: GatewayServices) {
    const { backend, limits = {} } = connected;
    this.connected = connected;
    this.health = new Health(connected, services.redactor);
    this.#services = services;
    this.#breaker = limits.breaker && new Breaker(backend.name, limits.breaker);
    // A timeout that is longer says that calls are expected to take that long.
    const { silence = { fail: Math.max(defaultSilenceMs, limits.timeout ?? 0) } } = connected;
    const silenceMs = silence && backend.kind !== "agent" ? silence.fail : undefined;
    this.#timeLimits = { timeoutMs: limits.timeout, silenceMs };
    const port = intercepted(backend.port, (call) =>
      this.successor
        ? call.make(call.context, this.successor.backend.port)
        : this.#call(call, false),
    );
    if (backend.kind === "toolset") {
      const otherNames: OtherNames = {
        learn: async (signal) => this.#otherNames?.learn(signal),
        of: (tool) => this.#otherNames?.of(tool) ?? [],
      };
      const own = { ...backend, port: port as Toolset, otherNames };
      this.backend = services.approvals.guard(this, own);
    } else if (backend.kind === "model") this.backend = { ...backend, port } as Backend;
    else {
      const admitted = intercepted(backend.port, (call) => this.#call(call, true));
      const admit: AgentBackend["admit"] = (caller, options) => {
        const next = this.successor?.backend;
        if (next?.kind === "agent" && next.admit) return next.admit(caller, options);
        const entered = options?.wasAdmitted ? this.#reenter() : this.#enterWithinLimits();
        return andThen(entered, (release) => ({ port: admitted, release }));
      };
      this.backend = { ...backend, port: port as Agent, admit };
    }
  }

  get #otherNames(): OtherNames | undefined {
    return this.successor ? this.successor.#otherNames : this.connected.connection?.otherNames;
  }

  /** No call is open, and no task waits for it. */
  get isIdle(): boolean {
    return this.#open === 0;
  }

  get isResting(): boolean {
    return this.#breaker?.isOpen ?? false;
  }

  /** Lets calls through again, for a backend that a check has found well. */
  endRest(): void {
    this.#breaker?.close();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.connected.connection?.close();
  }

  #enter(): Release {
    const { name } = this.backend;
    if (this.#isClosed) throw new ProtoError("not_found", `"${name}" is no longer served.`);
    this.#open++;
    return this.#leave;
  }

  readonly #leave: Release = () => void this.#open--;

  /** It waits only where a limit is counted in the store. */
  #enterWithinLimits(isCheck = false): Release | Promise<Release> {
    const { limits } = this.connected;
    const leave = this.#enter();
    if (!limits) return leave;
    const { quotas, telemetry } = this.#services;
    const refused = (error: unknown) => {
      leave();
      telemetry.refused(this.#breaker?.isOpen ? "breaker" : "backend_limit");
      throw error;
    };
    try {
      if (!isCheck) this.#breaker?.check();
      if (!isLimiting(limits)) return leave;
      const taken = quotas.of("backend", this.backend.name).take(limits);
      return andThen(taken, (release) => both(leave, release), refused);
    } catch (error) {
      return refused(error);
    }
  }

  /** For a task that another node let in. */
  #reenter(): Release {
    const { limits } = this.connected;
    const leave = this.#enter();
    if (!isLimiting(limits)) return leave;
    return both(leave, this.#services.quotas.of("backend", this.backend.name).hold(limits));
  }

  #call(call: PortCall, isAdmitted: boolean): unknown {
    if (call.kind === "stream") return this.#stream(call, isAdmitted);
    return call.kind === "work" ? this.#work(call) : this.#query(call);
  }

  async #query(call: PortCall): Promise<unknown> {
    const { method, context: given, make } = call;
    const leave = this.#enter();
    const context = this.#forwarding(given);
    // A watch goes on after it has answered, for as long as its own signal says.
    const silenceMs = method === "watch" ? undefined : this.#timeLimits.silenceMs;
    const limit = this.#limit({ silenceMs }, context);
    const wasConnected = this.connected.connection?.state === "connected";
    try {
      const answer = await (limit
        ? limit.wait(Promise.resolve(make(limit.context)))
        : make(context));
      this.health.answered(call, wasConnected);
      return answer;
    } catch (error) {
      // A list of many backends does not wait long for any, which says nothing of this one.
      const isHurried = given.signal.aborted || given.deadline?.aborted;
      if (!isHurried) this.health.failed(call, ProtoError.from(error, "backend_failed"));
      throw this.#services.redactor.error(error);
    } finally {
      limit?.end();
      leave();
    }
  }

  async #work(call: PortCall): Promise<unknown> {
    const entered = this.#enterFor(call, true);
    const leave = entered instanceof Promise ? await entered : entered;
    const { context, limit, observed, end } = this.#begin(call, leave);
    try {
      const work = Promise.resolve(call.make(context));
      const result = await (limit?.wait(work) ?? work);
      observed.gave(result);
      end(undefined);
      return result;
    } catch (error) {
      throw end(error);
    }
  }

  async *#stream(call: PortCall, isAdmitted: boolean): AsyncGenerator<AgentEvent | ModelEvent> {
    // Work that is being continued has been counted once, and must not fail for a limit now.
    const entered = this.#enterFor(call, !isAdmitted && call.method !== "resume");
    const leave = entered instanceof Promise ? await entered : entered;
    const { context, limit, observed, end } = this.#begin(call, leave);
    const { redactor } = this.#services;
    let isIdle = false;
    try {
      const made = call.make(context);
      const events: AsyncIterable<AgentEvent | ModelEvent> = this.#countsWaits(call)
        ? keptInMemory(made as AsyncIterable<AgentEvent>)
        : (made as AsyncIterable<AgentEvent | ModelEvent>);
      for await (const event of limit?.stream(events) ?? events) {
        isIdle = event?.type === "handle" && event.journal?.idle !== undefined;
        observed.see(event);
        if (event?.type !== "end") yield event;
        else {
          const failure =
            "outcome" in event && event.outcome === "failed"
              ? redactor.failure(event.error ?? failed)
              : undefined;
          end(undefined, failure);
          yield failure && "error" in event && event.error ? { ...event, error: failure } : event;
        }
      }
    } catch (error) {
      // A run that is dropped while it waits has not failed.
      if (isIdle && isShutdown(context.signal)) end(undefined);
      throw end(error);
    } finally {
      end(context.signal.reason ?? callerLeft);
    }
  }

  /** These limits go on through a task's waits, and only this process keeps their count. */
  #countsWaits({ method }: PortCall): boolean {
    const { concurrency, timeout } = this.connected.limits ?? {};
    return method === "run" && (concurrency !== undefined || timeout !== undefined);
  }

  #enterFor(call: PortCall, isLimited: boolean): Release | Promise<Release> {
    const refused = (error: unknown) => {
      this.#services.telemetry.refusedAt(this.backend, call, error);
      throw error;
    };
    try {
      const entered = this.#passGuards(call, isLimited);
      return entered instanceof Promise ? entered.catch(refused) : entered;
    } catch (error) {
      return refused(error);
    }
  }

  #passGuards(call: PortCall, isLimited: boolean): Release | Promise<Release> {
    const { context } = call;
    // Without the caller's token the backend's own would be sent, which may open more.
    if (this.connected.forward?.token && !this.#services.credentialOf(context.caller)) {
      const message = `"${this.backend.name}" takes its caller's own key or token, and this call has none.`;
      throw new ProtoError("forbidden", message);
    }
    if (!isLimited) return this.#enter();
    const checked = this.#services.budgets.checkCall(call, this.connected);
    if (!checked) return this.#enterWithinLimits(context.isCheck);
    // A reload must not close the backend while the call waits for the store.
    const leave = this.#enter();
    return checked.then(() => this.#enterWithinLimits(context.isCheck)).finally(leave);
  }

  /** `end` counts only the first time, and gives the error as a caller may see it. */
  #begin(call: PortCall, leave: Release) {
    const { telemetry, redactor } = this.#services;
    const begun = telemetry.begin(this.backend, call, this.connected.pricing);
    const traced = this.#forwarding(begun.context);
    const limit = this.#limit(this.#timeLimits, traced);
    let isOver = false;
    const end = (thrown: unknown, ending?: Failure) => {
      const redacted =
        thrown === undefined || thrown === callerLeft ? thrown : redactor.error(thrown);
      if (isOver) return redacted;
      isOver = true;
      const error =
        redacted === undefined ? undefined : ProtoError.from(redacted, "backend_failed");
      limit?.end();
      leave();
      this.#breaker?.record(error);
      const outcome = begun.end(
        error ?? (ending && new ProtoError("backend_failed", ending.message)),
      );
      const failure = error ?? (ending && new ProtoError(ending.code, ending.message));
      if (failure) this.health.failed(call, failure);
      else if (outcome === "ok") this.health.worked(call);
      return redacted;
    };
    return { context: limit?.context ?? traced, limit, observed: begun.observed, end };
  }

  #limit(limits: TimeLimits, context: Context): TimeLimit | undefined {
    const isLimited = limits.timeoutMs !== undefined || limits.silenceMs !== undefined;
    return isLimited ? new TimeLimit(this.backend.name, limits, context) : undefined;
  }

  /** What was to be sent to an agent is not for the backends that the agent calls in turn. */
  #forwarding(context: Context): Context {
    const { forward } = this.connected;
    if (!forward) return context.headers ? { ...context, headers: undefined } : context;
    const { caller } = context;
    const token = forward.token ? this.#services.credentialOf(caller) : undefined;
    const headers = {
      ...(forward.identity && {
        [forward.identity]: `${Buffer.from(caller.id)}`.replace(
          /[^\x21-\x24\x26-\x7e]+/g,
          encodeURIComponent,
        ),
      }),
      ...(token && { authorization: `Bearer ${token}` }),
    };
    return { ...context, headers };
  }
}

function both(first: Release, second: Release): Release {
  return () => {
    first();
    second();
  };
}

const failed = { code: "backend_failed", message: "The agent failed." } as const;
const callerLeft = new ProtoError("cancelled", "The caller left.");
