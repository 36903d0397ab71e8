import { type Json, type Limits, ProtoError } from "@proto/core";
import { type HttpReply, mediaType, readSse, replyError } from "@proto/wire";
import type { Dialect } from "../dialects/dialect.js";
import type { AgentCall, Http, Request, Transport } from "./remote.js";

/** The statuses of an address at which no agent is listening, so that nothing was done. */
const wrongAddress = [404, 405, 501];
/** These are about the hop, whatever the body says. */
const hopFailures = [401, 429, 502, 503, 504];

/** An agent's HTTP address: the first of several that turns out to have an agent behind it. */
export class Endpoint {
  readonly #http: Http;
  #candidates: URL[];

  constructor(http: Http, candidates: URL[]) {
    this.#http = http;
    this.#candidates = candidates;
  }

  /** `locate` gives the URL of the call from the agent's address. Throws for a failure of the hop. */
  async send(call: AgentCall, locate = (address: URL) => address): Promise<HttpReply> {
    const { name, request } = this.#http;
    const last = this.#candidates.at(-1);
    for (const address of this.#candidates) {
      const whole = await request(locate(address), call);
      if (hopFailures.includes(whole.status)) throw replyError(whole, name);
      const reply = address === last ? whole : await unlessMisdirected(whole);
      if (reply && reply.status < 300) this.#candidates = [address];
      if (reply) return reply;
    }
    throw new ProtoError("internal", `"${name}" has no address.`);
  }
}

/** A binding over HTTP. `resultOf` reads a whole body, or one event of a stream. */
export function httpTransport(
  dialect: Dialect,
  limits: Limits,
  send: (request: Request, isStream: boolean) => Promise<HttpReply>,
  resultOf: (text: string, reply: HttpReply) => Json,
): Transport {
  const read = async (reply: HttpReply) => resultOf(await reply.text(), reply);
  return {
    dialect,
    call: async (request) => read(await send(request, false)),
    async *stream(request) {
      const reply = await send(request, true);
      if (!isStream(reply)) return yield await read(reply);
      for await (const { data } of readSse(reply.body, { limits }))
        if (data) yield resultOf(data, reply);
    },
  };
}

function isStream(reply: HttpReply): boolean {
  return reply.status === 200 && mediaType(reply.header("content-type")) === "text/event-stream";
}

/** The reply, or nothing if it shows that no agent got the call, which is then safe to send on. */
async function unlessMisdirected(reply: HttpReply): Promise<HttpReply | undefined> {
  const isWrong = wrongAddress.includes(reply.status);
  if (isStream(reply) || (reply.status >= 500 && !isWrong)) return reply;
  // The body decides: a web site answers with markup, agents mislabel their JSON, and on REST an
  // agent has its own use for 404.
  const text = await reply.text();
  const isAgent = isWrong ? /a2a-protocol\.org|-3200\d/.test(text) : !/^\s*</.test(text);
  return isAgent ? { ...reply, text: async () => text } : undefined;
}
