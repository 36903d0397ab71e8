import { ProtoError } from "@proto/core";
import { errorOf } from "../errors.js";
import type { Transport } from "../transports/transport.js";
import type { Bottle } from "../wire/bottle.js";
import { hasTag } from "../wire/extensions.js";

const waitMs = 5000;

export type RoundTripOptions = { headers?: Record<string, string>; isOptional?: boolean };

/**
 * Sends a bottle to the backend `name`, and gives its first reply. Throws if the bottle is refused
 * or does not arrive, or if a reply that is not optional fails to come.
 */
export async function roundTrip(
  transport: Transport,
  bottle: Bottle,
  name: string,
  { headers, isOptional }: RoundTripOptions,
): Promise<Bottle | undefined> {
  let settle: (outcome?: Bottle | ProtoError) => void = () => {};
  const outcome = new Promise<Bottle | ProtoError | undefined>((resolve) => (settle = resolve));
  const leave = await transport.join({
    names: [],
    accepts: (_name, { replyTo }) => replyTo === bottle.id,
    receive: (reply) => settle(reply),
    lost(reason, id = bottle.id) {
      if (id === bottle.id) settle(isOptional && reason.dispatched ? undefined : reason);
    },
  });
  const timer = setTimeout(settle, waitMs);
  transport.send(bottle, headers).catch((error) => settle(ProtoError.from(error)));
  const reply = await outcome;
  clearTimeout(timer);
  leave();
  if (reply instanceof ProtoError) throw reply.with({ dispatched: false });
  if (!reply && !isOptional) throw new ProtoError("timeout", `"${name}" did not reply in time.`);
  if (reply && hasTag(reply, "error")) throw errorOf(reply, name);
  return reply;
}
