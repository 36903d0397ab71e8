import type { Address } from "./address.js";
import { type Bottle, createBottle, kindOf, settingsOf, splitList } from "./bottle.js";
import { automaticReply, hasTag } from "./extensions.js";

/** What an agent says that it takes part in. */
export interface Capabilities {
  speechActs: string[];
  ccs: string[];
  roles: string[];
}

/** A `DECLARE` tagged `capabilities`, which to a reader that knows no better is an ordinary bottle. */
export function createAdvertisement(
  from: Address,
  { speechActs = [], ccs = [], roles = [] }: Partial<Capabilities>,
  fields: Partial<Bottle> = {},
): Bottle {
  const body = `speech-acts=${speechActs}\nccs=${ccs}\nroles=${roles}`;
  return createBottle({ from, to: "all", ...fields, act: "DECLARE", cc: ["capabilities"], body });
}

/** What a bottle advertises, if it is an advertisement. */
export function readAdvertisement(bottle: Bottle): Capabilities | undefined {
  if (kindOf(bottle) !== "DECLARE" || !bottle.cc.includes("capabilities")) return undefined;
  const settings = settingsOf(bottle);
  const list = (key: string) => splitList(settings.get(key) ?? "");
  return { speechActs: list("speech-acts"), ccs: list("ccs"), roles: list("roles") };
}

/** The answer to a `PING`, which if that is tagged `capabilities` is an advertisement. */
export function pong(
  ping: Bottle,
  from: Address,
  capabilities: Partial<Capabilities>,
  headers: Bottle["headers"] = [],
): Bottle {
  const { act, cc, body } = createAdvertisement(from, capabilities);
  const fields = hasTag(ping, "capabilities") ? { act, cc, body } : { type: "PONG", body: "pong" };
  return automaticReply(ping, from, { ...fields, headers });
}
