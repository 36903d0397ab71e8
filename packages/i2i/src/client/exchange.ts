import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type AgentEvent,
  type Answer,
  Channel,
  type Context,
  onAbort,
  ProtoError,
  renderAnswer,
} from "@proto/core";
import type { Policy } from "@proto/delivery";
import * as z from "zod";
import { toContent } from "../codec.js";
import { pieceOf, questionOf, resultOf, textIn } from "../from-wire.js";
import { redeliver } from "../reliable.js";
import { type Address, toAddress } from "../wire/address.js";
import { type Bottle, createBottle, headerOf, kindOf } from "../wire/bottle.js";
import { errorOf, hasTag, names } from "../wire/extensions.js";
import { parseBottle } from "../wire/parse.js";
import { writeBottle } from "../wire/write.js";

const reconnectMs = [100, 500, 1000, 2000, 4000, 8000, 15_000];

const address = z.custom<Address>((text) => typeof text === "string" && toAddress(text) === text);

/** A turn's handle. */
export const stateSchema = z.object({
  from: address,
  to: address,
  /** The ids of the chain that a reply may name, the request's first. */
  chain: z.array(z.string()),
  /** The request, until it is acknowledged. */
  request: z.string().optional(),
  /** An id by which a server of ours finds the task. */
  anchor: z.string().optional(),
  /** How much of the text has been given. */
  seen: z.number(),
  /** The id of the question that is being asked. */
  question: z.string().optional(),
  /** A digest of the last answer that was given. */
  answered: z.string().optional(),
});

export type State = z.output<typeof stateSchema>;

export interface Link {
  name: string;
  policy: Policy;
  /** A bottle waits for an agent that is away, so a turn is under way before any reply. */
  holdsBottles: boolean;
  send(bottle: Bottle): Promise<void>;
}

type Happening = { bottle: Bottle } | { lost: ProtoError } | { answer: Answer; to: string };

/** One turn: a request, and the chain of replies up to its result. */
export class Exchange {
  readonly state: State;
  readonly #link: Link;
  readonly #context: Context;
  readonly #happenings = new Channel<Happening>({ pause: () => this.#pause?.() });
  /** Pauses the way by which the latest reply came. */
  #pause?: () => () => void;
  /** Stops the redelivery of the last bottle that we sent. */
  #unacknowledged?: AbortController;
  #asking?: AbortController;
  #answer?: Bottle;
  /** The bottle whose response carries the replies, where the transport has responses. */
  #carrier?: string;
  #losses = 0;

  constructor(link: Link, state: State, context: Context) {
    this.#link = link;
    this.state = state;
    this.#context = context;
  }

  hear(bottle: Bottle, pause?: () => () => void): void {
    this.#pause = pause;
    // The next reply may name this one, and arrive before this one has been read.
    const isPassing = hasTag(bottle, "partial") || hasTag(bottle, "progress");
    if (!isPassing && !this.state.chain.includes(bottle.id)) this.state.chain.push(bottle.id);
    this.#happenings.push({ bottle });
  }

  lose(reason: ProtoError, id?: string): void {
    if (id === undefined || id === this.#carrier) this.#happenings.push({ lost: reason });
  }

  fail(reason: unknown): void {
    this.#happenings.close(reason);
  }

  /** `answer` is for a turn that is resumed at its question. */
  async *run(answer?: Answer): AsyncGenerator<AgentEvent> {
    const { signal } = this.#context;
    const release = onAbort(signal, () => this.fail(signal.reason));
    try {
      signal.throwIfAborted();
      if (this.#link.holdsBottles && this.state.request !== undefined) yield this.#handle();
      await this.#begin(answer);
      for await (const happening of this.#happenings) {
        if ("lost" in happening) await this.#reconnect(happening.lost);
        else if ("answer" in happening) await this.#reply(happening.answer, happening.to);
        else if (yield* this.#read(happening.bottle)) return;
      }
    } finally {
      release();
      this.#happenings.abandon();
      for (const one of [this.#unacknowledged, this.#asking]) one?.abort();
      if (signal.aborted && ProtoError.from(signal.reason).code === "cancelled") {
        const replyTo = this.state.anchor ?? this.state.chain[0];
        const cancel = this.#next({
          act: "DECLARE",
          cc: ["cancel"],
          replyTo,
          body: "The request is withdrawn.",
        });
        await this.#link.send(cancel).catch(() => {});
      }
    }
  }

  async #begin(answer: Answer | undefined): Promise<void> {
    const { request, question, answered } = this.state;
    if (request !== undefined) {
      const bottle = parseBottle(request);
      this.#carrier = bottle.id;
      await this.#deliver(bottle, (error) => this.fail(error));
      return;
    }
    // A crash can leave the answer to the last question beside the handle of the next. Asking twice is
    // a nuisance, but to pass that on could grant a permission.
    const isFresh = answer && digestOf(answer) !== answered;
    if (question !== undefined && isFresh) await this.#reply(answer, question);
    else if (question !== undefined) this.state.question = undefined;
    if (this.state.anchor !== undefined)
      await this.#follow().catch((error) => this.lose(ProtoError.from(error)));
    else if (question !== undefined && !isFresh)
      throw new ProtoError(
        "unavailable",
        `The question of "${this.#link.name}" was lost in a restart.`,
      );
  }

  /** Returns whether the turn is over. */
  *#read(bottle: Bottle): Generator<AgentEvent, boolean> {
    const { state } = this;
    const kind = kindOf(bottle);
    if (hasTag(bottle, "error")) return this.#refused(bottle);
    this.#losses = 0;
    if (state.request !== undefined || bottle.replyTo === this.#answer?.id)
      this.#unacknowledged?.abort();
    if (state.request !== undefined) {
      // After an anycast, the turn is with the member who took it.
      Object.assign(state, { request: undefined, to: bottle.from });
      state.anchor = headerOf(bottle, names.taskId) && bottle.id;
      yield this.#handle();
    }
    if (hasTag(bottle, "partial")) {
      const text = pieceOf(bottle, state.seen);
      state.seen += text.length;
      if (text) yield* [{ type: "text", text }, this.#handle(true)];
    } else if (kind === "INFORM" && !hasTag(bottle, "ack")) {
      yield { type: "conversation", state: { replyTo: bottle.id, to: bottle.from } };
      yield* resultOf(bottle, state.seen, this.#context.warn);
      return true;
    } else if (
      kind === "REQUEST" &&
      bottle.id !== state.question &&
      bottle.id !== this.#answer?.replyTo
    ) {
      state.question = bottle.id;
      yield this.#handle();
      this.#ask(bottle);
    } else if (kind === "PROMISE" && headerOf(bottle, names.taskState) !== "submitted") {
      this.#context.progress({ message: textIn(bottle) });
    }
    return false;
  }

  #refused(bottle: Bottle): false {
    const message = `"${this.#link.name}" refused: ${textIn(bottle)}`;
    const error = errorOf(bottle, message, this.state.request === undefined);
    const { code } = error;
    // Someone else has answered, or the question has run out. The task goes on either way.
    if (code === "conflict" && bottle.replyTo === this.#answer?.id) this.#unacknowledged?.abort();
    else if (mayPass(error) && this.state.anchor !== undefined) this.lose(error);
    else throw error;
    return false;
  }

  /** Replies are read meanwhile, as the task may end or ask anew without this answer. */
  #ask(bottle: Bottle): void {
    this.#asking?.abort();
    this.#asking = new AbortController();
    const { signal } = this.#asking;
    this.#context.ask(questionOf(bottle), { signal }).then(
      (answer) => this.#happenings.push({ answer, to: bottle.id }),
      (error) => signal.aborted || this.fail(error),
    );
  }

  async #reply(answer: Answer, replyTo: string): Promise<void> {
    const files = answer.message?.parts.filter(({ type }) => type === "file") ?? [];
    const content = toContent([{ type: "text", text: renderAnswer(answer) }, ...files]);
    const cc = answer.kind === "declined" ? ["declined"] : [];
    this.#answer = this.#next({ id: `answer-${replyTo}`, replyTo, cc, ...content });
    this.state.answered = digestOf(answer);
    // Another make of agent may say nothing more until it is done, so this is not given up on.
    await this.#deliver(this.#answer, () => {}).catch((thrown) => {
      const error = ProtoError.from(thrown).afterDispatch();
      if (error.code === "unavailable") this.lose(error);
      else if (error.code !== "conflict") throw error;
    });
  }

  async #deliver(bottle: Bottle, givenUp: (error: unknown) => void): Promise<void> {
    const { send, policy } = this.#link;
    this.#unacknowledged?.abort();
    this.#unacknowledged = new AbortController();
    const { signal } = this.#unacknowledged;
    await send(bottle);
    redeliver(bottle, send, signal, policy).catch(givenUp);
  }

  /** Only a server that has named its task can be asked for the rest of it. */
  async #reconnect(reason: ProtoError): Promise<void> {
    const isRetriable = this.state.anchor !== undefined && mayPass(reason);
    const waitMs = isRetriable ? reconnectMs[this.#losses++] : undefined;
    if (waitMs === undefined)
      throw this.state.request === undefined ? reason.afterDispatch() : reason;
    const { signal } = this.#context;
    await sleep(Math.max(waitMs, reason.retryAfterMs ?? 0), undefined, { signal }).catch(() =>
      signal.throwIfAborted(),
    );
    try {
      await this.#follow();
      if (this.#answer && !this.#unacknowledged?.signal.aborted)
        await this.#link.send(this.#answer);
    } catch (error) {
      if (ProtoError.from(error).code !== "conflict") this.lose(ProtoError.from(error));
    }
  }

  #follow(): Promise<void> {
    const ping = this.#next({
      type: "PING",
      cc: ["follow"],
      replyTo: this.state.anchor,
      body: "ping",
    });
    this.#carrier = ping.id;
    return this.#link.send(ping);
  }

  #handle(isProgress?: true): AgentEvent {
    return { type: "handle", handle: JSON.parse(JSON.stringify(this.state)), isProgress };
  }

  #next(fields: Partial<Bottle>): Bottle {
    const bottle = createBottle({ from: this.state.from, to: this.state.to, ...fields });
    this.state.chain.push(bottle.id);
    return bottle;
  }
}

export function stateOf(request: Bottle): State {
  const { from, to, id } = request;
  return { from, to, chain: [id], request: writeBottle(request), seen: 0 };
}

/** Whether a task may be going on, although the server has just failed to tell of it. */
function mayPass({ code }: ProtoError): boolean {
  return code === "unavailable" || code === "rate_limited";
}

function digestOf(answer: Answer): string {
  return createHash("sha256")
    .update(`${answer.kind} ${renderAnswer(answer)}`)
    .digest("base64");
}
