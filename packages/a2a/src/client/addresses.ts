import { unescape as decode } from "node:querystring";
import { ProtoError } from "@proto/core";
import { isLoopback } from "@proto/wire/internal";
import type { A2aConfig } from "../config.js";
import { cardPath } from "../wire.js";

/** Where the card may be, the likeliest first. */
export function cardAddresses({ url, card }: A2aConfig): URL[] {
  const configured = new URL(url);
  if (card !== undefined) return [new URL(card, configured)];
  if (configured.pathname.endsWith(".json")) return [configured];
  return distinct([
    withPath(configured, trimmed(configured) + cardPath),
    configured,
    withPath(configured, cardPath),
    // Where it was before 0.3, and where some agents of 0.3 still have it.
    withPath(configured, `${trimmed(configured)}/.well-known/agent.json`),
  ]);
}

/**
 * Where the agent may take calls, the likeliest first. Cards often name an address that is true only
 * inside a container or behind a proxy, so one on another origin comes after the configured one.
 */
export function endpointAddresses({ url, card }: A2aConfig, cardUrl: URL, named: URL): URL[] {
  const configured = new URL(url);
  const explicit = card === undefined ? [] : [configured];
  if (named.origin === configured.origin) return distinct([...explicit, named]);

  const path = configured.pathname;
  const cardsBase = path.endsWith(cardPath) ? path.slice(0, -cardPath.length) : "";
  const isCard = cardUrl.href === configured.href;
  const base = isCard ? cardsBase : trimmed(configured);
  // Staying below the base keeps a call from reaching another agent behind the same proxy.
  const isBelow = `${named.pathname}/`.startsWith(`${base}/`);
  return distinct([
    ...explicit,
    withPath(configured, isBelow ? named.pathname : base + named.pathname),
    isCard ? withPath(configured, base) : configured,
    named,
  ]);
}

export interface GrpcTarget {
  /** `HOST:PORT`. */
  address: string;
  isSecure: boolean;
  /** Only a target that may be given credentials has these. */
  headers?: Record<string, string>;
}

/** Where to dial for a card's gRPC address, which is `HOST:PORT` or a URL. */
export function grpcTarget({ url, headers }: A2aConfig, named: string): GrpcTarget {
  const configured = new URL(url);
  const [, scheme, given = "", port] =
    /^(?:(\w+):\/\/\/?)?(\[[\da-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?\/?$/i.exec(named) ?? [];
  if (!given) throw new ProtoError("backend_failed", "The card's gRPC address is not HOST:PORT.");
  // Such a host means the agent's own machine, wherever we have been told that that is.
  const isOwn = isLoopback(given)
    ? !isLoopback(configured.hostname)
    : /^(0\.0\.0\.0|\[::\])$/.test(given);
  const host = isOwn ? configured.hostname : given.toLowerCase();
  const wasSecure = configured.protocol === "https:";
  const isSecure = /^(http|grpc)s?$/.test(scheme ?? "")
    ? /s$/.test(scheme ?? "")
    : wasSecure || (port ?? "443") === "443";
  const address = `${host}:${port ?? (isSecure ? 443 : 80)}`;
  const isTrusted = host === configured.hostname || isLoopback(host);
  if (!isTrusted || (wasSecure && !isSecure)) return { address, isSecure };
  const { username, password } = configured;
  const basic = Buffer.from(decode(`${username}:${password}`)).toString("base64");
  const login = username || password ? { authorization: `Basic ${basic}` } : undefined;
  return { address, isSecure, headers: { ...login, ...headers } };
}

function trimmed({ pathname }: URL): string {
  return pathname.replace(/\/$/, "");
}

function withPath(url: URL, pathname: string): URL {
  return Object.assign(new URL(url), { pathname });
}

function distinct(urls: URL[]): URL[] {
  return [...new Map(urls.map((url) => [url.href, url])).values()];
}
