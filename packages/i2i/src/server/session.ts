import { type Caller, ProtoError } from "@proto/core";
import { type Address, recipientsOf } from "../wire/address.js";
import type { Bottle } from "../wire/bottle.js";
import { hasTag, names, refusal, says } from "../wire/extensions.js";
import type { Desk, Line } from "./dispatcher.js";
import { report } from "./report.js";
import type { I2iServeOptions } from "./settings.js";

/** One caller's request or socket. Its end stops the replies, and no task. */
export class Session implements Line {
  readonly caller: Caller;
  readonly send: Line["send"];
  readonly #desk: Desk;
  readonly #options: I2iServeOptions;
  readonly #waits: "always" | "requests";
  readonly #following = new Map<string, Promise<void>>();
  readonly #closed = new AbortController();

  /** A session that `waits` always has one response to give, and stops following at a question. */
  constructor(
    desk: Desk,
    options: I2iServeOptions,
    line: Pick<Line, "caller" | "send"> & { waits: "always" | "requests" },
  ) {
    this.#desk = desk;
    this.#options = options;
    this.caller = line.caller;
    this.send = line.send;
    this.#waits = line.waits;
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
        peers: [...this.#desk.names(this.caller), ...receivers.flatMap((one) => one.names)],
        members: (group) =>
          Object.hasOwn(groups, group)
            ? groups[group]?.filter((name) => own(name) ?? this.#desk.serves(name, this.caller))
            : undefined,
      });
    } catch (error) {
      return refuse("agent:proto", error);
    }
    const deliver = async (recipient: string) => {
      const receiver = own(recipient);
      if (receiver) await receiver.receive(bottle, { recipient, send: this.send });
      else await this.#desk.receive(bottle, recipient, this);
    };
    await Promise.all(
      recipients.map((name) => deliver(name).catch((error) => refuse(`agent:${name}`, error))),
    );
  }

  async follow(taskId: string, first: Bottle, occasion: "request" | "reply"): Promise<void> {
    await this.send(first);
    // The sender of an answer or a cancel has the stream of its request still.
    if (this.#following.has(taskId) || (occasion === "reply" && this.#waits !== "always")) return;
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

  close(): void {
    this.#closed.abort();
  }

  async #relay(taskId: string): Promise<void> {
    for await (const bottle of report(
      this.#desk.serving.tasks,
      taskId,
      this.caller,
      this.#closed.signal,
    )) {
      await this.send(bottle);
      if (this.#waits === "always" && (bottle.act === "REQUEST" || hasTag(bottle, "operator")))
        return;
    }
  }
}
