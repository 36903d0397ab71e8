import type { AgentBackend, AgentEvent } from "@proto/core";
import { type Action, type DeliveryState, heard, type Policy, sent, tick } from "@proto/delivery";

type Delivery = { recipient: string; attempt: number };

/** Agents think for minutes without a word, and an A2A one need not report at all. */
const usual = { stuckMs: 10 * 60_000, abandonMs: 60 * 60_000, retries: 2 };

/** A tool may be silent for longer than its agent, by this factor, but one may also never report its end. */
const toolFactor = 3;

/** Notices a backend that has stopped speaking. Its clock is the sum of the ticks that it is given. */
export class Silence {
  state: DeliveryState;
  readonly #policy: Policy;
  readonly #delivery: Delivery;
  readonly #openTools = new Set<string>();
  #now = 0;
  #inToolMs = 0;
  /** It starts so, because the first tick also covers time before the backend was called. */
  #hasSpoken = true;

  constructor({ name, silence, idempotent }: AgentBackend, attempt: number) {
    const given = silence || {};
    const {
      abandonMs = Math.max(usual.abandonMs, 2 * (given.stuckMs ?? 0)),
      stuckMs = Math.min(usual.stuckMs, abandonMs / 2),
      retries = usual.retries,
    } = given;
    this.#policy = { stuckMs, abandonMs, retries: idempotent ? retries : 0 };
    this.#delivery = { recipient: name, attempt };
    this.state = sent(this.#delivery, 0);
  }

  /** A sign of life, which may be an event. */
  hear(event?: AgentEvent): void {
    this.#hasSpoken = true;
    if (event?.type !== "tool") return;
    const { id, status } = event.activity;
    if (status === "completed" || status === "failed") this.#openTools.delete(id);
    else if (status !== undefined || event.activity.title !== undefined) this.#openTools.add(id);
  }

  /** `isWaiting` says that it is we whom the backend waits for. That stops the clock, as a tool does for a time. */
  tick(elapsedMs: number, isWaiting: boolean): Action<Delivery> {
    if (!isWaiting && this.#openTools.size === 0) this.#now += elapsedMs;
    else if (!isWaiting) this.#inToolMs += elapsedMs;
    if (this.#hasSpoken) {
      this.state = heard(this.state, this.#now);
      this.#inToolMs = 0;
    }
    this.#hasSpoken = false;
    const { stuckMs, abandonMs } = this.#policy;
    if (this.#inToolMs >= toolFactor * abandonMs)
      return { type: "abandon", recipient: this.#delivery.recipient };
    // The state machine starts its clock again at a nudge, while `abandonMs` is all of the silence.
    const afterNudge = { ...this.#policy, abandonMs: abandonMs - stuckMs };
    const policy = this.state.type === "silent" ? afterNudge : this.#policy;
    const { state, action } = tick(this.state, this.#delivery, this.#now, policy);
    this.state = state;
    if (action.type !== "nudge") return action;
    const text = `"${action.recipient}" has been silent for ${stuckMs / 1000} s, and is given up at ${abandonMs / 1000} s.`;
    return { ...action, text };
  }
}
