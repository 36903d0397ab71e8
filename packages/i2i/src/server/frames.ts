import type { Address } from "../wire/address.js";
import type { Bottle } from "../wire/bottle.js";
import { refusal } from "../wire/extensions.js";
import { parseBottle } from "../wire/parse.js";

/** A body or a message as a bottle. `to` is the agent that the path names, if it does. */
export function readBottle(text: string, to: Address | undefined): Bottle {
  const bottle = parseBottle(text);
  return to ? { ...bottle, to } : bottle;
}

/** The refusal of what could not be read, and so has no sender. */
export function unaddressed(error: unknown): Bottle {
  return {
    ...refusal({ from: "all", to: "all", id: "" }, "agent:proto", error),
    replyTo: undefined,
  };
}
