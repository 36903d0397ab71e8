import type { Caller, Duplex, HttpRequest, Release } from "@proto/core";
import { watchCaller } from "@proto/wire";
import { holdRequest } from "@proto/wire/internal";
import { unaddressedRefusal } from "../errors.js";
import { readBottle } from "../from-wire.js";
import type { Address } from "../wire/address.js";
import type { Bottle } from "../wire/bottle.js";
import { writeBottle } from "../wire/write.js";
import { type Dispatcher, refuse } from "./dispatcher.js";
import { Session } from "./session.js";

/** With this many bottles waiting their turn, no more are read. */
const maxWaiting = 64;

interface Opening {
  dispatcher: Dispatcher;
  request: HttpRequest;
  caller: Caller;
  /** The agent that its path names, for whom each bottle then is. */
  to: Address | undefined;
  closed(): void;
}

/** Serves one WebSocket, a bottle to a message. */
export function serveSocket(duplex: Duplex, opening: Opening): void {
  const { dispatcher, request, caller, to } = opening;
  const { serving } = dispatcher;
  const send = (bottle: Bottle) => {
    duplex.send(writeBottle(bottle));
    return duplex.drained();
  };
  const stop = new AbortController();
  const session = new Session({ tasks: serving.tasks, caller, send, signal: stop.signal });
  const refuseUnaddressed = (error: unknown) => send(unaddressedRefusal(error));
  // A cancel must not overtake its request.
  let queue = Promise.resolve();
  let waiting = 0;
  let resume: (() => void) | undefined;
  let isRevoked = false;
  const unwatch = watchCaller(serving, request, caller, (reason) => {
    isRevoked = true;
    void refuseUnaddressed(reason);
    void duplex.close();
  });

  const enqueue = (work: () => Promise<void>, release?: Release) => {
    if (++waiting === maxWaiting) resume ??= duplex.pause?.();
    queue = queue
      .then(() => (isRevoked ? undefined : work()))
      .catch(refuseUnaddressed)
      .finally(() => {
        release?.();
        if (--waiting > 0) return;
        resume?.();
        resume = undefined;
      });
  };

  /** The refusal names the bottle, so that its sender knows which to send again. */
  const turnAway = (text: string, error: unknown) => {
    try {
      void refuse(session, readBottle(text, to), error);
    } catch (unreadable) {
      void refuseUnaddressed(unreadable);
    }
  };

  duplex.listen({
    frame(text) {
      try {
        enqueue(
          () => dispatcher.route(readBottle(text, to), session),
          holdRequest(caller.id, text),
        );
      } catch (error) {
        turnAway(text, error);
      }
    },
    refused: refuseUnaddressed,
    closed() {
      unwatch();
      stop.abort();
      opening.closed();
    },
  });
}
