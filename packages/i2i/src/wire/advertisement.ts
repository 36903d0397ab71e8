import type { Address } from "./address.js";
import { type Bottle, createBottle, kindOf, settingsOf, splitList } from "./bottle.js";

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
