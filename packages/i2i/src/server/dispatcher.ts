import {
  type AgentBackend,
  asAgent,
  type Caller,
  createContext,
  hasCode,
  type Message,
  ProtoError,
  readAnswer,
  type Task,
  textOf,
} from "@proto/core";
import { type Serving, withServeDefaults } from "@proto/tasks";
import { readTrace } from "@proto/wire";
import type { I2iServeOptions } from "../config.js";
import { refusal } from "../errors.js";
import { toMessage } from "../from-wire.js";
import { envelopeOf, Receipts } from "../reliable.js";
import { type Address, recipientsOf } from "../wire/address.js";
import { pong } from "../wire/advertisement.js";
import { type Bottle, type Header, headerOf, kindOf, speechActs } from "../wire/bottle.js";
import { acknowledgement, hasTag, names, says } from "../wire/extensions.js";
import { oneLine } from "../wire/write.js";
import { eventNamedBy, eventOf, threadBottle } from "./thread.js";

/** Whoever sent a bottle, and the way back to them. */
export interface Sender {
  caller: Caller;
  send(bottle: Bottle): Promise<void>;
  /** Sees to it that the sender hears how a task goes on, after `first`. */
  follow(taskId: string, first: Bottle, occasion: "request" | "reply"): Promise<void>;
}

const capabilities = {
  speechActs: [...speechActs],
  ccs: ["cancel", "declined", "follow"],
  roles: ["agent"],
};

const unknownChain = (name: string) =>
  new ProtoError(
    "not_found",
    `Reply-To is not the Message-Id of any bottle of a task of "${name}".`,
  );

/** Says why the agent `name` does not take a bottle, unless that is a program's reply. */
export async function refuse(
  sender: Sender,
  bottle: Bottle,
  error: unknown,
  name = "proto",
): Promise<void> {
  if (!says(bottle, names.automatic)) await sender.send(refusal(bottle, `agent:${name}`, error));
}

/** What a bottle does to the tasks, whichever way it came. */
export class Dispatcher {
  readonly serving: Serving;
  readonly #options: I2iServeOptions;

  constructor(options: I2iServeOptions) {
    this.serving = withServeDefaults(options);
    this.#options = options;
  }

  /** The agents and toolsets that a caller can reach. */
  names(caller: Caller): string[] {
    return this.serving.backends
      .list(caller)
      .flatMap(({ kind, name }) => (kind === "model" ? [] : name));
  }

  /** A route may give a name that is in no list. */
  serves(name: string, caller: Caller): boolean {
    try {
      return this.serving.backends.get(name, caller).kind !== "model";
    } catch {
      return false;
    }
  }

  /** Gives a bottle to each of its recipients. A refusal is a reply like any other. */
  async route(bottle: Bottle, sender: Sender): Promise<void> {
    const { groups = {}, receivers = [] } = this.#options;
    const { caller, send } = sender;
    const own = (name: string) =>
      receivers.find((one) => one.accepts?.(name, bottle) ?? one.names.includes(name));
    const deliver = async (recipient: string) => {
      const receiver = own(recipient);
      if (receiver) await receiver.receive(bottle, { recipient, send });
      else await this.receive(bottle, recipient, sender);
    };
    let recipients: string[];
    try {
      recipients = recipientsOf(bottle, {
        peers: [...this.names(caller), ...receivers.flatMap((one) => one.names)],
        members: (group) =>
          Object.hasOwn(groups, group)
            ? groups[group]?.filter((name) => own(name) ?? this.serves(name, caller))
            : undefined,
      });
    } catch (error) {
      return refuse(sender, bottle, error);
    }
    await Promise.all(
      recipients.map((name) => deliver(name).catch((error) => refuse(sender, bottle, error, name))),
    );
  }

  /** Resolves once what the bottle does is stored. Throws what it is to be refused with. */
  async receive(bottle: Bottle, name: string, sender: Sender): Promise<void> {
    const { caller } = sender;
    const agent = asAgent(this.serving.backends.get(name, caller));
    const self: Address = `agent:${name}`;
    const kind = kindOf(bottle);
    const chain = await this.#chainOf(bottle, agent, caller);
    const acknowledge = (task: Task, body: string) =>
      sender.follow(task.id, acknowledgement(bottle, self, body), "reply");

    if (hasTag(bottle, "cancel") || (kind === "PING" && hasTag(bottle, "follow"))) {
      if (!chain) throw unknownChain(name);
      const { id } = chain.task;
      if (kind === "PING") return sender.follow(id, pong(bottle, self, capabilities), "request");
      const task = await this.serving.tasks.cancel(id, caller);
      return acknowledge(task, `Task ${id} is ${task.state}.`);
    }
    if (kind === "PING") {
      const { description } = await agent.port.describe(createContext({ caller }));
      const headers: Header[] = description ? [[names.description, oneLine(description)]] : [];
      return sender.send(pong(bottle, self, capabilities, headers));
    }

    const isSpeech = kind === "REQUEST" || kind === "INFORM" || kind === "DECLARE";
    if (chain?.questionId && isSpeech && !hasTag(bottle, "ack") && !hasTag(bottle, "error")) {
      const { task, questionId } = chain;
      const answer = () => this.#answer(bottle, task, questionId, caller);
      await this.#receiptsOf(name, caller).once(bottle, answer, task.id);
      return acknowledge(task, "The answer was taken.");
    }
    if (kind === "REQUEST") return this.#start(bottle, agent, chain?.task, sender);
    if (says(bottle, names.automatic) || kind === "PONG" || kind === "PROMISE") return;
    if (kind === "INFORM" && chain?.task.question) {
      const problem = `Task ${chain.task.id} is at a question. An answer's Reply-To is the Message-Id of that question.`;
      throw new ProtoError("invalid_request", problem);
    }
    // A program of another make might answer each notice of ours.
    if (bottle.replyTo?.startsWith("auto-")) return;
    if (bottle.replyTo !== undefined && !chain && kind === "INFORM") throw unknownChain(name);
    await sender.send(acknowledgement(bottle, self, "Received. Only a REQUEST starts a task."));
  }

  async #start(
    bottle: Bottle,
    agent: AgentBackend,
    earlier: Task | undefined,
    sender: Sender,
  ): Promise<void> {
    const { tasks } = this.serving;
    const { caller } = sender;
    const envelope = envelopeOf(bottle, agent.name);
    const message: Message = { ...toMessage(bottle), id: envelope.id, target: agent.name };
    if (message.parts.every(({ type }) => type === "text") && !textOf(message.parts).trim())
      throw new ProtoError(
        "invalid_request",
        "This REQUEST has no body. It goes after an empty line.",
      );

    // The store gives one task to one message id, which holds where two nodes get the same bottle.
    const task = await tasks.start({
      agent,
      message,
      caller,
      conversationId: earlier?.conversationId,
      trace: readTrace((name) => headerOf(bottle, name)),
      attended: false,
    });
    const [firstId] = await this.#receiptsOf(agent.name, caller).once(bottle, () => {}, task.id);

    const notes = [
      `Task ${task.id} is accepted.`,
      firstId !== envelope.id &&
        "Its Message-Id was used before, for another bottle. This one is a task of its own.",
      bottle.replyTo !== undefined &&
        !earlier &&
        "Its Reply-To names no task that is kept here, so it begins a new conversation.",
    ];
    const thread = { taskId: task.id, request: bottle, agent: `agent:${agent.name}` as const };
    const body = notes.filter(Boolean).join("\n");
    await sender.follow(
      task.id,
      threadBottle(thread, 1, "submitted", { act: "PROMISE", body }),
      "request",
    );
  }

  async #answer(bottle: Bottle, task: Task, questionId: string, caller: Caller): Promise<void> {
    const { id, state, question } = task;
    if (question?.id !== questionId)
      throw new ProtoError("conflict", `Task ${id} is ${state}, and that question is not open.`);
    const answer = hasTag(bottle, "declined")
      ? ({ kind: "declined" } as const)
      : readAnswer(question, toMessage(bottle));
    await this.serving.tasks.answer(id, caller, { questionId, answer, attended: false });
  }

  #receiptsOf(name: string, caller: Caller): Receipts {
    return new Receipts(this.serving.tasks.records("i2i/ledger", caller.id), name, caller.id);
  }

  /** The task that a bottle replies to, by one of our ids or by one of its sender's. */
  async #chainOf(
    { from, replyTo }: Bottle,
    agent: AgentBackend,
    caller: Caller,
  ): Promise<{ task: Task; questionId?: string } | undefined> {
    if (replyTo === undefined) return undefined;
    const { tasks } = this.serving;
    const named = eventNamedBy(replyTo);
    const receipts = this.#receiptsOf(agent.name, caller);
    const taskId = named?.taskId ?? (await receipts.read({ from, id: replyTo })).task;
    if (taskId === undefined) return undefined;
    try {
      const task = await tasks.get(taskId, caller);
      if (task.agent !== agent.name) return undefined;
      const event =
        named && named.seq <= task.seq && (await eventOf(tasks, taskId, caller, named.seq));
      return {
        task,
        questionId: event && event.type === "question" ? event.question.id : undefined,
      };
    } catch (error) {
      if (hasCode(error, "not_found")) return undefined;
      throw error;
    }
  }
}
