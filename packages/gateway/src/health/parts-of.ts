import type { Router } from "@proto/core";
import type { Fleet } from "../backends/fleet.js";
import type { Served } from "../backends/served.js";

/** A model or a toolset that an agent works with. A route is one, for as long as any of its targets works. */
export interface Part {
  name: string;
  targets: Served[];
}

export function partsOf({ backend }: Served, fleet: Fleet, router: Router): Part[] {
  return fleet.usedBy(backend.name).map((name) => {
    // An agent's own use of a backend passes no route.
    const names = fleet.get(name) ? [name] : router.resolve("", name).targets;
    return { name, targets: names.flatMap((target) => fleet.get(target) ?? []) };
  });
}

/** Why an agent fails, if the part `name` fails for this reason. */
export function problemOfPart({ name, targets }: Part, problem = ""): string {
  return `Its ${targets[0]?.backend.kind} "${name}" is failing. ${problem}`.trim();
}
