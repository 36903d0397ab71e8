import { setMaxListeners } from "node:events";
import { type JsonObject, onAbort, ProtoError, type ToolsetChange } from "@proto/core";
import { validate } from "@proto/wire";
import { withMeta } from "../native.js";
import { toWireChange } from "../to-wire.js";
import { listenParams, lists, metaKeys } from "../wire.js";
import type { Call } from "./call/call.js";
import type { Catalog } from "./catalog/catalog.js";
import type { Invocation } from "./exchange.js";
import { maxSubscriptions } from "./session.js";

/** `subscriptions/listen`: reports what the client names, until it cancels. */
export async function listen(
  { id, params, exchange }: Invocation,
  { context }: Call,
  catalog: Catalog,
): Promise<JsonObject> {
  const { notifications: filter } = validate(listenParams, params, "params");
  const uris = [...new Set(filter.resourceSubscriptions)];
  if (!exchange.canStream) {
    throw new ProtoError("invalid_request", "To listen, accept text/event-stream.");
  }
  if (uris.length > maxSubscriptions) {
    throw new ProtoError("too_large", `At most ${maxSubscriptions} resources can be listened to.`);
  }
  // Each backend and each resource listens for the end.
  setMaxListeners(0, context.signal);
  onAbort(context.signal, catalog.reserve(uris, context.caller));
  exchange.subscribed?.();
  const send = (method: string, fields?: JsonObject) =>
    exchange.notify(method, withMeta(fields, { [metaKeys.subscriptionId]: id }));
  const wanted = lists.filter((list) => filter[`${list}ListChanged`]);
  // Nothing may go before the acknowledgement.
  let early: Map<string, ToolsetChange> | undefined = new Map();
  const listener = (change: ToolsetChange) => {
    if (context.signal.aborted || (change.type === "list" && !wanted.includes(change.list))) return;
    if (early) early.set(change.type === "list" ? change.list : ` ${change.uri}`, change);
    else send(...toWireChange(change));
  };
  const watch = (uri: string | undefined) =>
    catalog.watch(exchange.backend, uri, listener, context).then(
      () => true,
      () => false,
    );

  const [hasLists, ...accepted] = await Promise.all([
    wanted.length > 0 && watch(undefined),
    ...uris.map(watch),
  ]);
  context.signal.throwIfAborted();
  const notifications = {
    ...Object.fromEntries(hasLists ? wanted.map((list) => [`${list}ListChanged`, true]) : []),
    resourceSubscriptions:
      filter.resourceSubscriptions && uris.filter((_uri, index) => accepted[index]),
  };
  send("notifications/subscriptions/acknowledged", { notifications });
  for (const change of early.values()) send(...toWireChange(change));
  early = undefined;
  return new Promise((_resolve, reject) =>
    onAbort(context.signal, () => reject(context.signal.reason)),
  );
}
