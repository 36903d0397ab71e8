import type { Backend, Capability, ConnectionState, Router } from "@proto/core";
import type { Fleet } from "./backends/fleet.js";
import type { Served } from "./backends/served.js";
import type { Finding } from "./health/health.js";
import { partsOf, problemOfPart } from "./health/parts-of.js";
import type { Probe, Probes } from "./health/probes.js";
import type { Rests } from "./routed/rests.js";
import type { Step } from "./telemetry/history.js";
import type { Telemetry } from "./telemetry/telemetry.js";

/** How a backend is doing, by what its calls and checks have shown. Nothing is sent to find out. */
export interface BackendStatus {
  name: string;
  kind: Backend["kind"];
  /** Its adapter; or `module` for one in this process, or `model` for an agent that is made of one. */
  protocol: string;
  capabilities: readonly Capability[];
  health: "unchecked" | "working" | "failing";
  /**
   * `idle` or `connecting` while it is unchecked, `connected` while it works, and `failed` while it
   * fails; or `resting`, if its breaker is open or routes pass it over.
   */
  state: ConnectionState | "resting";
  /** When it was last seen to work or to fail, in milliseconds since the epoch. */
  seenAt?: number;
  /** Why routes pass it over, and until when, likewise. */
  rest?: { reason: "rate_limited" | "key_refused" | "down"; until: number };
  /** Why it is failing. */
  problem?: string;
  /** While it is failing: the end of what its last process to end wrote to stderr, without secrets. */
  lastLines?: string[];
  /** A probe of it is under way. */
  isChecking: boolean;
  /** What its latest probe found, and when; unless that was a failure which is over. */
  check?: Pick<Probe, "result" | "detail"> & { at: number };
  /** For a model, once it has been called or if its config gives a price. */
  hasPrice?: boolean;
  active: number;
  /** The last ten minutes, in steps of ten seconds. */
  series: Step[];
}

interface StatusParts {
  fleet: Fleet;
  router: Router;
  rests: Rests;
  telemetry: Telemetry;
  probes: Probes;
}

export function statusOf(served: Served, parts: StatusParts): BackendStatus {
  const { name, kind } = served.backend;
  const { family: protocol, capabilities = [], pricing } = served.connected;
  const history = parts.telemetry.historyOf(name);
  const rest = parts.rests.restOf(served);
  const finding = findingOf(served, parts);
  const { isChecking, check } = parts.probes.statusOf(served);
  return {
    name,
    kind,
    protocol,
    capabilities,
    ...finding,
    state: served.isResting || rest ? "resting" : stateOf(served, finding),
    rest: rest && {
      reason: rest.reason,
      until: Math.round(Date.now() + rest.until - performance.now()),
    },
    isChecking,
    check: check?.result === "failed" && finding.health !== "failing" ? undefined : check,
    hasPrice: pricing?.hasPrice,
    active: history.active,
    series: history.series(),
  };
}

function stateOf({ connected: { connection } }: Served, { health }: Finding): ConnectionState {
  if (connection?.state === "closed") return "closed";
  if (health === "unchecked") return connection?.state === "connecting" ? "connecting" : "idle";
  return health === "working" ? "connected" : "failed";
}

/** An agent does no better than the model and the toolsets that it works with. */
function findingOf(served: Served, parts: StatusParts): Finding {
  const own = served.health.finding;
  const rest = parts.rests.restOf(served);
  if (rest) return { ...own, health: "failing", problem: rest.message };
  if (served.isResting && own.health !== "failing")
    return { health: "failing", problem: "Its breaker is open." };

  let isProven = true;
  for (const part of partsOf(served, parts.fleet, parts.router)) {
    const findings = part.targets.map((target) => findingOf(target, parts));
    const [first] = findings;
    if (first && findings.every(({ health }) => health === "failing"))
      return {
        health: "failing",
        seenAt: first.seenAt,
        problem: problemOfPart(part, first.problem),
      };
    if (part.targets[0]?.backend.kind === "model" && served.connected.family === "model")
      isProven = findings.some(({ health }) => health === "working");
  }
  return isProven ? own : { health: "unchecked" };
}
