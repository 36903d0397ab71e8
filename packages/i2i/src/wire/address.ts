import { createHash } from "node:crypto";
import { ProtoError } from "@proto/core";

export type Address = `agent:${string}` | `group:${string}` | `any:${string}` | "all";

/** What an address means. A bottle has no header for its mode, which follows from `To`. */
export type Destination =
  | { mode: "direct" | "multicast" | "anycast"; name: string }
  | { mode: "broadcast"; name?: undefined };

const modes = { agent: "direct", group: "multicast", any: "anycast" } as const;

export const addressForms = "agent:NAME, group:NAME, any:GROUP or all";

/** The address that `text` spells, whatever the case of its kind and the blanks around its colon. */
export function toAddress(text: string): Address | undefined {
  if (text.trim().toLowerCase() === "all") return "all";
  const [, kind, rest = ""] =
    /^\s*(agent|group|any)\s*:(\P{Cc}*)$/iu.exec(text.replace(/\t/g, " ")) ?? [];
  const name = rest.trim();
  // A list of addresses must not pass for one with an odd name.
  if (!kind || !name || /[,;]/.test(name)) return undefined;
  return `${kind.toLowerCase()}:${name}` as Address;
}

/** Throws `invalid_request` for text that is no address. */
export function parseAddress(text: string): Destination {
  const address = toAddress(text);
  if (!address)
    throw new ProtoError("invalid_request", `Expected ${addressForms}, not ${quote(text)}.`);
  if (address === "all") return { mode: "broadcast" };
  const colon = address.indexOf(":");
  const kind = address.slice(0, colon) as keyof typeof modes;
  return { mode: modes[kind], name: address.slice(colon + 1) };
}

/** Picks the member of a group that gets an anycast. `members` is never empty. */
export type Choose = (members: readonly string[], messageId: string) => string;

/** Spreads the load, and gives a redelivery to the member that got the first sending. */
export const chooseById: Choose = (members, messageId) =>
  members[createHash("sha256").update(messageId).digest().readUInt32BE() % members.length] ?? "";

/** Who there is to deliver to. */
export interface Roster {
  peers: readonly string[];
  members(group: string): readonly string[] | undefined;
  choose?: Choose;
}

/** The names that get a copy. Throws `not_found` for a group that is unknown, or has no one to pick. */
export function recipientsOf(
  { from, to, id }: { from: Address; to: Address; id: string },
  roster: Roster,
): string[] {
  const others = (names: readonly string[]) =>
    [...new Set(names)].filter((name) => `agent:${name}` !== from);
  const { mode, name } = parseAddress(to);
  if (mode === "broadcast") return others(roster.peers);
  if (mode === "direct") return [name];
  const members = roster.members(name);
  if (!members) throw new ProtoError("not_found", `There is no group ${quote(name)}.`);
  if (mode === "multicast") return others(members);
  if (others(members).length === 0)
    throw new ProtoError("not_found", `The group ${quote(name)} has no member to take this.`);
  return [(roster.choose ?? chooseById)(others(members), id)];
}

/** A peer's text, fit for a message: short, and with nothing invisible. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}
