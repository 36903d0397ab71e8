import { type Caller, ProtoError, type Tasks } from "@proto/core";
import { refusal } from "../errors.js";
import type { Bottle } from "../wire/bottle.js";
import { hasTag } from "../wire/extensions.js";
import type { Sender } from "./dispatcher.js";
import { report } from "./report.js";

interface SessionOptions extends Pick<Sender, "caller" | "send"> {
  tasks: Tasks;
  /** Stops the replies, and no task. */
  signal: AbortSignal;
  /** It has one response to give, and so stops following at a question. */
  isUnary?: boolean;
}

/** One caller's request or socket. */
export class Session implements Sender {
  readonly caller: Caller;
  readonly send: Sender["send"];
  readonly #options: SessionOptions;
  readonly #following = new Map<string, Promise<void>>();

  constructor(options: SessionOptions) {
    this.#options = options;
    this.caller = options.caller;
    this.send = options.send;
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
    const { tasks, signal, isUnary } = this.#options;
    for await (const bottle of report(tasks, taskId, this.caller, signal)) {
      await this.send(bottle);
      if (isUnary && (bottle.act === "REQUEST" || hasTag(bottle, "operator"))) return;
    }
  }
}
