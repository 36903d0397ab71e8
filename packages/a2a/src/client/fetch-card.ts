import type { KeyObject } from "node:crypto";
import { type JsonObject, ProtoError, parseJson } from "@proto/core";
import { objectOf } from "@proto/core/internal";
import { type HttpReply, replyError, validate } from "@proto/wire";
import { signedPart } from "../card/signing.js";
import type { A2aConfig } from "../config.js";
import { readLegacyCard } from "../dialects/legacy-card.js";
import { type Card, cardSchema } from "../wire.js";
import { cardAddresses } from "./addresses.js";
import type { Http } from "./remote.js";

/** How long a card is kept if its server does not say, and at the most. */
const lifetimeMs = { usual: 5 * 60_000, most: 60 * 60_000 };

export interface FetchedCard {
  card: Card;
  url: URL;
  etag?: string;
  expiresAt: number;
}

interface Options {
  /** One of these must have signed the card. */
  keys?: KeyObject[];
  /** If the server says that this still holds, its `card` is given back. */
  earlier?: FetchedCard;
  signal: AbortSignal;
}

export async function fetchCard(
  config: A2aConfig,
  http: Http,
  { keys, earlier, signal }: Options,
): Promise<FetchedCard> {
  let failure: unknown;
  for (const url of cardAddresses(config)) {
    const known = earlier?.url.href === url.href ? earlier : undefined;
    const headers = {
      accept: "application/json",
      "a2a-version": config.version ?? "1.0",
      "if-none-match": known?.etag,
    };
    const reply = await http.request(url, { headers, signal });
    if (reply.status !== 200) {
      reply.discard();
      if (known && reply.status === 304) return { ...known, expiresAt: expiryOf(reply) };
      if (![400, 404, 405].includes(reply.status)) throw failure ?? replyError(reply, http.name);
      continue;
    }
    const text = await reply.text();
    try {
      const card = await readCard(objectOf(parseJson(text, http.limits)), keys);
      return { url, card, etag: reply.header("etag"), expiresAt: expiryOf(reply) };
    } catch (cause) {
      // Many sites answer every path with a page, so the next address may still have the card.
      const message = `"${http.name}" sent no usable agent card. ${ProtoError.from(cause).message}`;
      failure ??= new ProtoError("backend_failed", message, { cause });
    }
  }
  const message = `"${http.name}" has no agent card at its url. Check the name and the url, or set "card".`;
  throw failure ?? new ProtoError("backend_failed", message);
}

/** A card of either version, as 1.0 has it. */
export async function readCard(json: JsonObject, keys?: KeyObject[]): Promise<Card> {
  const trusted = keys ? await signedPart(json, keys) : json;
  if (!trusted) throw new ProtoError("backend_failed", "It has no signature by a key in cardKeys.");
  return validate(cardSchema, readLegacyCard(trusted), "card", "backend_failed");
}

function expiryOf(reply: HttpReply): number {
  const control = reply.header("cache-control") ?? "";
  const seconds = /no-(cache|store)/i.test(control) ? 0 : /max-age=(\d+)/i.exec(control)?.[1];
  const givenMs = seconds === undefined ? lifetimeMs.usual : Number(seconds) * 1000;
  return performance.now() + Math.min(givenMs, lifetimeMs.most);
}
