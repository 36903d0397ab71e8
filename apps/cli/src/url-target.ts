import type { BackendEntry, UrlTarget } from "@proto/core";
import { type GatewayConfig, sectionOf } from "@proto/gateway/config";
import { HttpClient } from "@proto/wire";

/** How long each request may take that finds out what is at a URL. */
export const probeMs = 10_000;

/** What an adapter's `probe` or `relay` is given. */
export function urlTarget(url: string, name?: string, key?: string): UrlTarget {
  const headers: Record<string, string> = key ? { authorization: `Bearer ${key}` } : {};
  return {
    url,
    name,
    headers,
    async request(to, call) {
      const isSameOrigin = new URL(to).origin === new URL(url).origin.replace(/^ws/, "http");
      const client = new HttpClient({ name: "target", headers: isSameOrigin ? headers : {} });
      try {
        const reply = await client.request(to, { ...call, signal: AbortSignal.timeout(probeMs) });
        return await reply.text();
      } finally {
        await client.close();
      }
    },
  };
}

/** The config of a gateway that has this one backend. */
export function configOf(
  protocol: string,
  name: string,
  { kind, settings }: BackendEntry,
): GatewayConfig {
  return { store: "memory", [sectionOf(kind)]: { [name]: { protocol, ...settings } } };
}
