import type { Adapter, Capability } from "@proto/core";
import { type Link, type Links, linkFor, scriptedPorts } from "../adapter-contract.js";
import type { ContractCase } from "../contract.js";
import { agentFaults } from "./agent-faults.js";
import { modelFaults } from "./model-faults.js";
import type { Transport } from "./proxy.js";
import { type FaultCase, Stage } from "./stage.js";
import { toolsetFaults } from "./toolset-faults.js";

export interface FaultOptions {
  /** What the links connect by, which decides the faults that can happen. */
  over: Transport;
  /** How long the outage in mid-task lasts. Default 5000. */
  outageMs?: number;
  /** The protocol's stream cannot take text back, so void text is followed by a notice. */
  appendOnly?: boolean;
}

/**
 * The tests of how an adapter bears a bad network and a backend that restarts. It takes the links of
 * `adapterContract`, and puts a faulty proxy at the address that they pass to `via`.
 */
export function faultContract(
  adapter: Pick<Adapter, "name" | "capabilities">,
  links: Links,
  { over: transport, outageMs = 5000, appendOnly = false }: FaultOptions,
): ContractCase[] {
  const has = (flag: Capability) => adapter.capabilities.includes(flag);
  const applies = ({ flags = [], without = [], over }: Omit<FaultCase<unknown>, "run">) =>
    flags.every(has) && !without.some(has) && (over?.includes(transport) ?? true);

  function suite<Port>(
    flag: keyof typeof scriptedPorts,
    cases: FaultCase<Port>[],
    given: Link<Port> | undefined,
  ): ContractCase[] {
    const link = linkFor(adapter, flag, given);
    if (!link) return [];
    const ports = scriptedPorts[flag];
    return cases.filter(applies).map((one) => ({
      name: `${flag}: ${one.name}`,
      async run() {
        const stage = new Stage({ link, ports, transport, outageMs, appendOnly });
        try {
          await stage.open();
          await one.run(stage);
        } finally {
          await stage.close();
        }
      },
    }));
  }

  return [
    ...suite("agents", agentFaults, links.agent),
    ...suite("tools", toolsetFaults, links.toolset),
    ...suite("models", modelFaults, links.model),
  ];
}
