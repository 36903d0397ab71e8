import { ProtoError } from "@proto/core";
import type { Transport } from "../transports/transport.js";
import type { Address } from "../wire/address.js";
import { type Bottle, createBottle } from "../wire/bottle.js";
import { errorCodeOf, hasTag } from "../wire/extensions.js";

const waitMs = 5000;

/** The reply to a `PING`, or nothing, as no agent is bound to give one. Throws if it is not reached. */
export async function ping(
  transport: Transport,
  from: Address,
  to: Address,
  name: string,
  headers?: Record<string, string>,
): Promise<Bottle | undefined> {
  const bottle = createBottle({ from, to, type: "PING", body: "ping" });
  let settle: (outcome?: Bottle | ProtoError) => void = () => {};
  const outcome = new Promise<Bottle | ProtoError | undefined>((resolve) => (settle = resolve));
  const leave = await transport.join({
    names: [],
    accepts: (_name, { replyTo }) => replyTo === bottle.id,
    receive: (reply) => settle(reply),
    lost(reason, id = bottle.id) {
      if (id === bottle.id) settle(reason.dispatched ? undefined : reason);
    },
  });
  const timer = setTimeout(settle, waitMs);
  transport.send(bottle, headers).catch((error) => settle(ProtoError.from(error)));
  const reply = await outcome;
  clearTimeout(timer);
  leave();
  if (reply instanceof ProtoError) throw reply;
  if (reply && hasTag(reply, "error"))
    throw new ProtoError(errorCodeOf(reply), `"${name}" refused: ${reply.body}`);
  return reply;
}
