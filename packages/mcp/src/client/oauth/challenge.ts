import type { HttpReply } from "@proto/wire";

/** Why a server refused a request, and what would satisfy it (RFC 6750, RFC 9728). */
export interface Challenge {
  /** The token was good, but does not cover the request. */
  lacksScope: boolean;
  scopes: string[];
  metadataUrl?: string;
}

/** A scheme, which stands alone, or one of its parameters. */
const item = /([\w!#$%&'*+.^`|~-]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?/g;

/** Gives nothing for a reply that no token would change. */
export function readChallenge(reply: HttpReply): Challenge | undefined {
  const { status } = reply;
  if (status !== 401 && status !== 403) return undefined;
  const bearer = new Map<string, string>();
  let scheme = "";
  for (const [, name = "", quoted, bare] of reply.header("www-authenticate")?.matchAll(item) ??
    []) {
    const value = quoted?.replace(/\\(.)/g, "$1") ?? bare;
    if (value === undefined) scheme = name.toLowerCase();
    else if (scheme === "bearer") bearer.set(name.toLowerCase(), value);
  }
  const lacksScope = bearer.get("error") === "insufficient_scope";
  if (status === 403 && !lacksScope) return undefined;
  const scopes = splitScope(bearer.get("scope"));
  return { lacksScope, scopes, metadataUrl: bearer.get("resource_metadata") };
}

export function splitScope(scope = ""): string[] {
  return scope.match(/[!#-[\]-~]+/g) ?? [];
}

export function union(...lists: (string[] | undefined)[]): string[] {
  return [...new Set(lists.flatMap((list) => list ?? []))];
}
