import { createHash } from "node:crypto";
import {
  type AgentEvent,
  type Answer,
  abortable,
  Channel,
  type Context,
  type Following,
  followRemote,
  hasCode,
  onAbort,
  ProtoError,
  type RemoteTask,
  type RetryPolicy,
  renderAnswer,
} from "@proto/core";
import { looksLikeOutage } from "@proto/core/internal";
import type { Policy } from "@proto/delivery";
import * as z from "zod";
import { errorOf } from "../errors.js";
import { fromPiece, fromResult, questionOf, textIn } from "../from-wire.js";
import { redeliver } from "../reliable.js";
import { fromAnswer } from "../to-wire.js";
import type { Transport } from "../transports/transport.js";
import { type Address, toAddress } from "../wire/address.js";
import { type Bottle, createBottle, headerOf, kindOf } from "../wire/bottle.js";
import { hasTag, isInterim, names } from "../wire/extensions.js";
import { parseBottle } from "../wire/parse.js";
import { writeBottle } from "../wire/write.js";
import type { RoundTripOptions } from "./round-trip.js";

const address = z.custom<Address>((text) => typeof text === "string" && toAddress(text) === text);

/** A turn's handle. It is stored, so later releases have to read these keys. */
export const stateSchema = z.object({
  from: address,
  to: address,
  /** The ids of the chain that a reply may name, the request's first. */
  chain: z.array(z.string()),
  /** The request, until it is acknowledged. */
  request: z.string().optional(),
  /** The id of the `PROMISE`, if that named a task. With it, the task can be followed again. */
  anchor: z.string().optional(),
  /** The `Position` in the stream. */
  seen: z.number(),
  restart: z.number().optional(),
  /** The id of the question that is being asked. */
  question: z.string().optional(),
  /** A digest of the last answer that was given. */
  answered: z.string().optional(),
});

export type State = z.output<typeof stateSchema>;

export interface Backend {
  name: string;
  redelivery: Policy;
  reconnect: RetryPolicy;
  /** A bottle waits for an agent that is away, so a turn is under way before any reply. */
  holdsBottles: boolean;
  /** Sends a bottle apart from any turn, and waits for its reply. */
  roundTrip(bottle: Bottle, options: RoundTripOptions): Promise<Bottle | undefined>;
}

/** A reply, the loss of the replies to a bottle, or our caller's answer to a question. */
type Input =
  { bottle: Bottle } | { lost: ProtoError; id?: string } | { answer: Answer; to: string };

/** One turn: a request, and the chain of replies up to its result. */
export class Exchange {
  readonly state: State;
  readonly context: Context;
  readonly #backend: Backend;
  readonly #transport: Transport;
  readonly #inputs = new Channel<Input>({ pause: () => this.#pause?.() });
  readonly #reader = this.#inputs[Symbol.asyncIterator]();
  /** Pauses the way by which the latest reply came. */
  #pause?: () => () => void;
  /** Stops the redelivery of the last bottle that we sent. */
  #redelivery?: AbortController;
  #asking?: AbortController;
  #answer?: Bottle;
  /** The reply that acknowledged the request, until it has been read. */
  #firstReply?: Bottle;
  /** The id of the request or `PING` that the replies are coming for. */
  #followed?: string;
  /** Whether a broken connection is worth waiting out. It takes a server that has named its task. */
  #canRetry: boolean;

  constructor(backend: Backend, transport: Transport, state: State, context: Context) {
    this.#backend = backend;
    this.#transport = transport;
    this.state = state;
    this.context = context;
    this.#canRetry = state.anchor !== undefined;
  }

  receive(bottle: Bottle, pause?: () => () => void): void {
    this.#pause = pause;
    // The next reply may name this one, and arrive before this one has been read.
    if (!isInterim(bottle) && !this.state.chain.includes(bottle.id))
      this.state.chain.push(bottle.id);
    this.#inputs.push({ bottle });
  }

  lost(reason: ProtoError, id = this.#followed): void {
    if (id === this.#followed) this.#inputs.push({ lost: reason, id });
  }

  async *run(resumed?: { answer?: Answer }): AsyncGenerator<AgentEvent> {
    const { signal } = this.context;
    const { name, reconnect, holdsBottles } = this.#backend;
    // The request's id is ours, so a cancel need not wait for the acknowledgement.
    const start = () =>
      this.#submit().catch((error) => {
        if (error !== signal.reason) throw error;
      });
    const task: RemoteTask = {
      name,
      reconnect,
      start: resumed ? undefined : start,
      follow: (following) => this.#follow(following),
      cancel: () => this.#cancel(),
      handle: () => this.#handle().handle,
      isOutage: (error) => this.#canRetry && looksLikeOutage(error),
    };
    if (resumed) this.#restoreQuestion(resumed.answer);
    const release = onAbort(signal, () => this.#inputs.abandon(signal.reason));
    try {
      if (holdsBottles && !resumed) yield this.#handle();
      yield* followRemote(task, this.context);
    } finally {
      release();
      this.#inputs.abandon();
      this.#redelivery?.abort();
      this.#asking?.abort();
    }
  }

  /** Takes up the question that was open when the last process stopped. */
  #restoreQuestion(answer: Answer | undefined): void {
    const { question, answered, anchor } = this.state;
    if (question === undefined) return;
    // A crash can leave the answer to the last question beside the handle of the next. Asking twice is
    // a nuisance, but to pass that on could grant a permission.
    if (answer && digestOf(answer) !== answered) this.#setAnswer(answer, question);
    else if (anchor !== undefined) this.state.question = undefined;
    else {
      const message = `The question of "${this.#backend.name}" was lost in a restart.`;
      this.#inputs.close(new ProtoError("unavailable", message));
    }
  }

  /** Sends the request until a reply acknowledges it. */
  async #submit(): Promise<void> {
    const { state } = this;
    const request = parseBottle(state.request ?? "");
    this.#followed = request.id;
    await this.#deliver(request, (error) => this.#inputs.close(error));
    const reply = await this.#nextReply();
    this.#redelivery?.abort();
    this.#firstReply = reply;
    state.request = undefined;
    // After an anycast, the turn is with the member who took it.
    state.to = reply.from;
    state.anchor = headerOf(reply, names.taskId) ? reply.id : undefined;
    this.#canRetry = state.anchor !== undefined;
  }

  async *#follow({ signal, reached, request }: Following): AsyncGenerator<AgentEvent> {
    if (this.state.request !== undefined) {
      await abortable(this.#submit(), signal);
      yield this.#handle();
    }
    if (!this.#firstReply) await abortable(this.#reattach(request), signal);
    for (;;) {
      const reply = this.#firstReply ?? (await this.#nextReply());
      this.#firstReply = undefined;
      reached();
      yield* this.#read(reply);
    }
  }

  /** Asks for the rest of the task, and repeats an answer that may not have arrived. */
  async #reattach(request: Following["request"]): Promise<void> {
    const replyTo = this.state.anchor;
    if (replyTo !== undefined) {
      const ping = this.#next({ type: "PING", cc: ["follow"], replyTo, body: "ping" });
      this.#followed = ping.id;
      await request(() => this.#send(ping));
    }
    if (!this.#redelivery?.signal.aborted) await this.#sendAnswer();
  }

  /** Throws for a refusal or a broken connection. Meanwhile it sends what our caller answers. */
  async #nextReply(): Promise<Bottle> {
    for (;;) {
      const { done, value: input } = await this.#reader.next();
      if (done) throw new ProtoError("cancelled", "The turn is over.");
      if ("answer" in input) {
        this.#setAnswer(input.answer, input.to);
        await abortable(this.#sendAnswer(), this.context.signal);
      } else if ("lost" in input) {
        if (input.id === this.#followed) throw input.lost;
      } else {
        const { bottle } = input;
        const error = hasTag(bottle, "error") ? errorOf(bottle, this.#backend.name) : undefined;
        const isToAnswer = this.#answer !== undefined && bottle.replyTo === this.#answer.id;
        // A conflict means that someone else has answered, or the question has run out. The task goes on.
        if (error && !(isToAnswer && error.code === "conflict")) throw error;
        if (isToAnswer) this.#redelivery?.abort();
        if (!error) return bottle;
      }
    }
  }

  *#read(bottle: Bottle): Generator<AgentEvent> {
    const { state, context } = this;
    const kind = kindOf(bottle);
    if (hasTag(bottle, "partial")) yield* fromPiece(bottle, state);
    else if (kind === "INFORM" && !hasTag(bottle, "ack")) {
      for (const [name, message] of bottle.headers)
        if (name.toLowerCase() === "warning") context.warn({ feature: "upstream", message });
      yield { type: "conversation", state: { replyTo: bottle.id, to: bottle.from } };
      yield* fromResult(bottle, state);
    } else if (kind === "REQUEST") {
      if (bottle.id === state.question || bottle.id === this.#answer?.replyTo) return;
      state.question = bottle.id;
      yield this.#handle();
      this.#ask(bottle);
    } else if (kind === "PROMISE" && headerOf(bottle, names.taskState) !== "submitted") {
      context.progress({ message: textIn(bottle) });
    }
  }

  /** Replies are read meanwhile, as the task may end or ask anew without this answer. */
  #ask(question: Bottle): void {
    this.#asking?.abort();
    this.#asking = new AbortController();
    const { signal } = this.#asking;
    this.context.ask(questionOf(question), { signal }).then(
      (answer) => this.#inputs.push({ answer, to: question.id }),
      (error) => {
        if (signal.aborted) return;
        this.#canRetry = false;
        this.#inputs.close(error);
      },
    );
  }

  #setAnswer(answer: Answer, question: string): void {
    this.#answer = this.#next(fromAnswer(answer, question));
    this.state.answered = digestOf(answer);
  }

  async #sendAnswer(): Promise<void> {
    if (!this.#answer) return;
    // Another make of agent may say nothing more until it is done, so this is not given up on.
    await this.#deliver(this.#answer, () => {}).catch((error) => {
      if (!hasCode(error, "conflict")) throw error;
    });
  }

  async #cancel(): Promise<void> {
    const { from, to, anchor, chain } = this.state;
    const body = "The request is withdrawn.";
    const fields = { act: "DECLARE", cc: ["cancel"], replyTo: anchor ?? chain[0], body };
    this.#canRetry = true;
    // A socket does not tell what arrived, but a server that has named its task acknowledges this.
    if (anchor === undefined || this.#backend.holdsBottles) await this.#send(this.#next(fields));
    else await this.#backend.roundTrip(createBottle({ from, to, ...fields }), this.context);
  }

  async #deliver(bottle: Bottle, givenUp: (error: unknown) => void): Promise<void> {
    this.#redelivery?.abort();
    this.#redelivery = new AbortController();
    const { signal } = this.#redelivery;
    await this.#send(bottle);
    redeliver(bottle, this.#send, signal, this.#backend.redelivery).catch(givenUp);
  }

  readonly #send = (bottle: Bottle): Promise<void> =>
    this.#transport.send(bottle, this.context.headers).catch((error) => {
      throw ProtoError.from(error, "unavailable");
    });

  #handle(): AgentEvent & { type: "handle" } {
    return { type: "handle", handle: JSON.parse(JSON.stringify(this.state)) };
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

function digestOf(answer: Answer): string {
  return createHash("sha256")
    .update(`${answer.kind} ${renderAnswer(answer)}`)
    .digest("base64");
}
