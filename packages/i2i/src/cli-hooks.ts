import { type CliHooks, ProtoError, type UrlTarget } from "@proto/core";

export const cli: CliHooks = {
  async probe(target) {
    const { url, name, headers } = target;
    const { pathname } = new URL(url);
    const to = name ?? /\/i2i\/([^/]+)/.exec(pathname)?.[1];
    if (/^https?:/.test(url)) await ping(target, to);
    else if (!/^wss?:/.test(url) || !/\/i2i(\/|$)/.test(pathname)) return undefined;
    if (to) return { kind: "agent", settings: { url, headers, to } };
    const advice = `That URL speaks I2I. Name the agent to call, as ${url}#NAME`;
    throw new ProtoError("invalid_config", advice);
  },
};

/** An I2I agent need not answer a `PING`, but one that does not cannot be told from any web server. */
async function ping({ url, request }: UrlTarget, to = "proto"): Promise<void> {
  const id = crypto.randomUUID();
  const body = `I2I/1.0\nFrom: agent:proto\nTo: agent:${to}\nMessage-Id: ${id}\nPayload-Type: PING\n\nping`;
  const headers = { "content-type": "text/plain" };
  const reply = await request(url, { method: "POST", headers, body });
  if (!reply.startsWith("I2I/"))
    throw new ProtoError("unsupported", "A PING got no bottle in reply.");
}
