import { type Caller, ProtoError } from "@proto/core";
import type { I2iServeOptions } from "../config.js";
import { refusal } from "../errors.js";
import { type Address, recipientsOf } from "../wire/address.js";
import type { Bottle } from "../wire/bottle.js";
import { hasTag, names, says } from "../wire/extensions.js";
import { parseBottle } from "../wire/parse.js";
import type { Dispatcher, Sender } from "./dispatcher.js";
import { report } from "./report.js";

export interface SessionOptions extends Pick<Sender, "caller" | "send"> {
  /** Stops the replies, and no task. */
  signal: AbortSignal;
  /** It has one response to give, and so stops following at a question. */
  isUnary?: boolean;
}

/** One caller's request or socket. */
export class Session implements Sender {
  readonly caller: Caller;
  readonly send: Sender["send"];
  readonly #dispatcher: Dispatcher;
  readonly #options: I2iServeOptions & SessionOptions;
  readonly #following = new Map<string, Promise<void>>();

  constructor(dispatcher: Dispatcher, { groups, receivers }: I2iServeOptions, own: SessionOptions) {
    this.#dispatcher = dispatcher;
    this.#options = { groups, receivers, ...own };
    this.caller = own.caller;
    this.send = own.send;
  }

  /** Gives a bottle to each of its recipients. A refusal is a reply like any other. */
  async receive(bottle: Bottle): Promise<void> {
    const { groups = {}, receivers = [] } = this.#options;
    const own = (name: string) =>
      receivers.find((one) => one.accepts?.(name, bottle) ?? one.names.includes(name));
    const refuse = async (from: Address, error: unknown) => {
      if (!says(bottle, names.automatic)) await this.send(refusal(bottle, from, error));
    };
    let recipients: string[];
    try {
      recipients = recipientsOf(bottle, {
        peers: [...this.#dispatcher.names(this.caller), ...receivers.flatMap((one) => one.names)],
        members: (group) =>
          Object.hasOwn(groups, group)
            ? groups[group]?.filter(
                (name) => own(name) ?? this.#dispatcher.serves(name, this.caller),
              )
            : undefined,
      });
    } catch (error) {
      return refuse("agent:proto", error);
    }
    const deliver = async (recipient: string) => {
      const receiver = own(recipient);
      if (receiver) await receiver.receive(bottle, { recipient, send: this.send });
      else await this.#dispatcher.receive(bottle, recipient, this);
    };
    await Promise.all(
      recipients.map((name) => deliver(name).catch((error) => refuse(`agent:${name}`, error))),
    );
  }

  async follow(taskId: string, first: Bottle, occasion: "request" | "reply"): Promise<void> {
    await this.send(first);
    // The sender of an answer or a cancel has the stream of its request still.
    if (this.#following.has(taskId) || (occasion === "reply" && !this.#options.isUnary)) return;
    const following = this.#relay(taskId)
      .catch((error) => {
        // The task goes on, so the sender is to come back, and not to take this for its end.
        const request = { id: first.replyTo ?? "", from: first.to, to: first.from };
        return this.send(refusal(request, first.from, ProtoError.from(error, "unavailable")));
      })
      .finally(() => this.#following.delete(taskId));
    this.#following.set(taskId, following);
  }

  /** Resolves when there is nothing more to follow. */
  async idle(): Promise<void> {
    await Promise.allSettled(this.#following.values());
  }

  async #relay(taskId: string): Promise<void> {
    const { signal, isUnary } = this.#options;
    for await (const bottle of report(
      this.#dispatcher.serving.tasks,
      taskId,
      this.caller,
      signal,
    )) {
      await this.send(bottle);
      if (isUnary && (bottle.act === "REQUEST" || hasTag(bottle, "operator"))) return;
    }
  }
}

/** A body or a message as a bottle. `to` is the agent that the path names, if it does. */
export function readBottle(text: string, to: Address | undefined): Bottle {
  const bottle = parseBottle(text);
  return to ? { ...bottle, to } : bottle;
}
