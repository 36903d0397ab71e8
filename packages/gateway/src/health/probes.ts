import {
  abortable,
  anonymous,
  type Backend,
  type Caller,
  createContext,
  type Logger,
  ProtoError,
  type Redactor,
  type Registry,
  type Router,
} from "@proto/core";
import { maxTimerMs } from "@proto/core/internal";
import { warnOfUnusedPatterns } from "../approvals/check.js";
import type { Fleet } from "../backends/fleet.js";
import type { Served } from "../backends/served.js";
import type { Rests } from "../routed/rests.js";
import { hasOwnKey } from "./blame.js";
import { partsOf, problemOfPart } from "./parts-of.js";
import { tryOut } from "./try-out.js";

/** How a backend did when it was tried. */
export interface Probe {
  name: string;
  kind: Backend["kind"];
  protocol: string;
  /** `unproven` is for a backend that only real work would reach. */
  result: "ok" | "unproven" | "failed";
  ms: number;
  detail: string;
}

export interface ProbeOptions {
  /** The name of the one backend to try. Default: all. */
  only?: string;
  /** Default: 30 seconds. */
  timeoutMs?: number;
  /** Whose calls they are. Default: `anonymous`. */
  caller?: Caller;
}

type Verdict = Pick<Probe, "result" | "detail">;

interface ProbesParts {
  fleet: Fleet;
  router: Router;
  rests: Rests;
  registry: Registry;
  redactor: Redactor;
  logger: Logger;
}

const noPrice = 'Its price is unknown, so set "price".';
const onlyByCall = "No fault was found, but only a call would show that it works.";
const stillFailing = "It answers, but only a call would show that its failure is over.";

/** Tries backends, past their routes, breakers and rests, and notes in their health how they did. */
export class Probes {
  readonly #parts: ProbesParts;
  readonly #running = new Map<Served, Promise<Probe>>();
  readonly #latest = new WeakMap<Served, Verdict & { at: number }>();
  readonly #stops = new Set<AbortController>();

  constructor(parts: ProbesParts) {
    this.#parts = parts;
  }

  /** All at once. A backend that is being tried already is not tried again. */
  run({ only, ...options }: ProbeOptions = {}): Promise<Probe[]> {
    const all = this.#parts.fleet.all();
    const chosen = all.filter(({ backend }) => backend.name === (only ?? backend.name));
    return Promise.all(chosen.map((served) => this.#shared(served, options)));
  }

  statusOf(served: Served) {
    return { isChecking: this.#running.has(served), check: this.#latest.get(served) };
  }

  close(): void {
    for (const stop of this.#stops)
      stop.abort(new ProtoError("shutdown", "The gateway is closed."));
  }

  #shared(served: Served, options: ProbeOptions): Promise<Probe> {
    const running =
      this.#running.get(served) ??
      this.#probe(served, options).finally(() => this.#running.delete(served));
    this.#running.set(served, running);
    return running;
  }

  async #probe(served: Served, options: ProbeOptions): Promise<Probe> {
    const began = performance.now();
    const [ofParts, own] = await Promise.all([
      this.#tryParts(served, options),
      this.#tryInTime(served, options),
    ]);
    const { result, detail: said } = own.result === "failed" ? own : (ofParts ?? own);
    const detail = this.#parts.redactor.text(said);
    this.#latest.set(served, { result, detail, at: Date.now() });
    const { name, kind } = served.backend;
    const ms = Math.round(performance.now() - began);
    return { name, kind, protocol: served.connected.family, result, ms, detail };
  }

  /** Gives a verdict only if an agent's model or one of its toolsets fails. */
  async #tryParts(served: Served, options: ProbeOptions): Promise<Verdict | undefined> {
    const { fleet, router } = this.#parts;
    const tried = partsOf(served, fleet, router).map(async (part): Promise<Verdict | undefined> => {
      const probes = await Promise.all(part.targets.map((one) => this.#shared(one, options)));
      if (!probes[0] || probes.some(({ result }) => result !== "failed")) return undefined;
      return { result: "failed", detail: problemOfPart(part, probes[0].detail) };
    });
    return (await Promise.all(tried)).find(Boolean);
  }

  async #tryInTime(served: Served, options: ProbeOptions): Promise<Verdict> {
    const { timeoutMs = 30_000, caller = anonymous } = options;
    const stop = new AbortController();
    const tooLong = new ProtoError("timeout", `No answer in ${timeoutMs / 1000} s.`);
    const timer = setTimeout(() => stop.abort(tooLong), Math.min(timeoutMs, maxTimerMs));
    this.#stops.add(stop);
    try {
      return await abortable(this.#try(served, caller, stop.signal), stop.signal);
    } catch (thrown) {
      const error = ProtoError.from(thrown);
      if (isInconclusive(error, served, caller))
        return { result: "unproven", detail: error.message };
      served.health.fail(error, served.backend.kind === "model" ? "work" : "answer");
      return { result: "failed", detail: error.message };
    } finally {
      clearTimeout(timer);
      this.#stops.delete(stop);
    }
  }

  async #try(served: Served, caller: Caller, signal: AbortSignal): Promise<Verdict> {
    const { registry, rests, logger } = this.#parts;
    const { backend, connected, health } = served;
    const fault = await health.checkSetup();
    if (fault) return { result: "failed", detail: fault.message };
    const adapter = await registry.load(connected.family);
    const context = createContext({ signal, caller, isCheck: true, origin: { protocol: "check" } });
    const { proof, detail } = await tryOut(served, adapter?.cli, context);
    await warnOfUnusedPatterns(served, logger);
    signal.throwIfAborted();
    health.proved(proof);
    if (proof !== "contact" && proof !== "work") {
      const tools = backend.kind === "toolset" ? `${detail}. ` : "";
      return { result: "unproven", detail: tools + onlyByCall };
    }
    if (health.finding.health === "failing") return { result: "unproven", detail: stillFailing };
    served.endRest();
    rests.clear(served);
    const isUnpriced = connected.pricing?.hasPrice === false;
    return { result: "ok", detail: isUnpriced ? `${detail} ${noPrice}` : detail };
  }
}

/** The gateway's own limits turned the probe away, or the backend takes only its callers' own keys. */
function isInconclusive({ code, fault }: ProtoError, { connected }: Served, caller: Caller) {
  if (code === "shutdown" || (code === "rate_limited" && !fault)) return true;
  return hasOwnKey(connected, caller) && (code === "forbidden" || fault === "key");
}
