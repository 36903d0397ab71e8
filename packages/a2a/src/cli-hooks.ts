import type { CliHooks } from "@proto/core";

/** An A2A agent is known by its card. */
export const cli: CliHooks = {
  probe: ({ url, headers, confirm }) =>
    /^https?:/.test(url) ? confirm({ kind: "agent", settings: { url, headers } }) : undefined,
  relay: ({ url, name = "", headers }) => ({
    kind: "agent",
    settings: { url: `${url}/a2a/${encodeURIComponent(name)}`, headers },
  }),
  examples: { agent: ['planner: { protocol: a2a, url: "http://127.0.0.1:9001" }'] },
};
