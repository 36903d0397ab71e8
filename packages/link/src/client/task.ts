import {
  type AgentEvent,
  type Answer,
  type Context,
  createMessage,
  type Following,
  hasCode,
  type JsonObject,
  type Message,
  type OpenQuestion,
  ProtoError,
  type RemoteTask,
  type RetryPolicy,
  retry,
  waitingFor,
} from "@proto/core";
import { looksLikeOutage } from "@proto/core/internal";
import * as z from "zod";
import { toWire } from "../unknown-fields.js";
import * as wire from "../wire.js";
import type { OpenLink, Remote } from "./remote.js";

export const taskHandle = z.object({
  taskId: z.string(),
  /** The number of the last event that need not be read again. */
  after: z.int().nonnegative(),
  questionId: z.string().optional(),
});

const started = z.object({ taskId: z.string(), conversationId: z.string() });

/** One turn of a task on a server that has our methods, for `followRemote`. */
export class LinkTask implements RemoteTask {
  readonly name: string;
  readonly reconnect: RetryPolicy;
  start?: RemoteTask["start"];
  readonly #remote: Remote;
  readonly #context: Context;
  /** Aborts with the reason why a question could not be asked or answered, which ends the turn. */
  readonly #questionFailed = new AbortController();
  #taskId = "";
  #after = 0;
  /** A conversation that the caller has yet to be told of. */
  #newConversation?: string;
  /** An answer that came with `resume`, until the server has it. */
  #unsent?: { questionId: string; answer: Answer };
  #asking?: AbortController;

  constructor(remote: Remote, context: Context) {
    this.name = remote.name;
    this.reconnect = remote.reconnect;
    this.#remote = remote;
    this.#context = context;
  }

  starting(opened: OpenLink, message: Message): this {
    this.start = async (signal) => {
      const { taskId, conversationId } = await this.#send(opened, message, signal);
      this.#taskId = taskId;
      if (conversationId !== this.#context.conversation?.state)
        this.#newConversation = conversationId;
    };
    return this;
  }

  resuming({ taskId, after, questionId }: z.infer<typeof taskHandle>, answer?: Answer): this {
    this.#taskId = taskId;
    this.#after = after;
    if (answer && questionId) this.#unsent = { questionId, answer };
    return this;
  }

  handle() {
    return { taskId: this.#taskId, after: this.#after };
  }

  isOutage(error: ProtoError): boolean {
    return looksLikeOutage(error) && !this.#questionFailed.signal.aborted;
  }

  async *follow(following: Following): AsyncGenerator<AgentEvent> {
    const signal = AbortSignal.any([following.signal, this.#questionFailed.signal]);
    const state = this.#newConversation;
    this.#newConversation = undefined;
    if (state !== undefined) yield { type: "conversation", state };
    if (this.#unsent) await this.#answer(this.#unsent.questionId, this.#unsent.answer, signal);
    this.#unsent = undefined;

    while (true) {
      for (const { seq, ...event } of await this.#nextEvents(following, signal)) {
        signal.throwIfAborted();
        this.#after = seq;
        if (event.type === "question") yield* this.#ask(event.question, following);
        else if (event.type === "warning") this.#context.warn(event.warning);
        else if (event.type === "answer") {
          this.#asking?.abort();
          yield { type: "handle", handle: this.handle() };
        } else if (event.type !== "message") yield event;
      }
    }
  }

  cancel(signal: AbortSignal): Promise<void> {
    return this.#command("proto.task.cancel", {}, signal);
  }

  async #send(first: OpenLink, message: Message, signal: AbortSignal) {
    const remote = this.#remote;
    const state = this.#context.conversation?.state;
    const params = {
      // Many callers share this connection's key, and one's id must not find another's task.
      message: toWire(
        wire.message,
        { ...message, id: crypto.randomUUID() },
        remote.framing.protocol,
      ),
      conversationId: typeof state === "string" ? state : undefined,
      ...this.#context.trace,
    };
    const options = { signal, timeoutMs: remote.timeoutMs };
    const send = ({ link }: OpenLink) =>
      remote.call(link, "proto.task.start", params, started, options);
    try {
      return await send(first);
    } catch (error) {
      if (!first.link.socket.closed) throw error;
    }
    // The message's id makes sending it again safe, but only to a server that would remember it.
    const sendAgain = async () => {
      const opened = await remote.shared(signal);
      if (opened.instance === first.instance) return send(opened);
      const problem = `${remote.name} restarted before it acknowledged the message, which may have run.`;
      throw new ProtoError("backend_failed", problem);
    };
    return retry(sendAgain, { ...this.reconnect, signal }).catch((error) => {
      throw ProtoError.from(error).afterDispatch();
    });
  }

  async #nextEvents(following: Following, signal: AbortSignal) {
    const remote = this.#remote;
    const { link } = await remote.shared(signal);
    // A quiet task has no reply to show that the server is there.
    following.opened();
    const { events } = await remote.call(link, "proto.task.events", this.handle(), wire.events, {
      signal,
    });
    if (events.length > 0) return events;
    throw new ProtoError("backend_failed", `${this.name} gave no ending for its task.`);
  }

  /** Does not wait for the answer, because the task may end meanwhile, or someone else may answer. */
  *#ask(question: OpenQuestion, following: Following): Generator<AgentEvent> {
    const taskId = this.#taskId;
    const { notice } = waitingFor({ id: taskId, question });
    if (notice !== undefined) {
      yield { type: "status", message: createMessage(notice, { direction: "notification" }) };
      return;
    }
    // Resumed without an answer, it reads the question again.
    yield { type: "handle", handle: { taskId, after: this.#after - 1, questionId: question.id } };
    this.#asking = new AbortController();
    const withdrawn = AbortSignal.any([this.#asking.signal, following.signal]);
    this.#context
      .ask(question, { signal: withdrawn })
      .then((answer) => following.retry((signal) => this.#answer(question.id, answer, signal)))
      .catch((error) => withdrawn.aborted || this.#questionFailed.abort(error));
  }

  async #answer(questionId: string, given: Answer, signal: AbortSignal): Promise<void> {
    const answer = toWire(wire.answer, given, this.#remote.framing.protocol);
    await this.#command("proto.task.answer", { questionId, answer }, signal).catch((error) => {
      // It is answered already: by someone else, or by us just before the connection was lost.
      if (!hasCode(error, "conflict")) throw error;
    });
  }

  async #command(method: string, fields: JsonObject, signal: AbortSignal): Promise<void> {
    const remote = this.#remote;
    const { link } = await remote.shared(signal);
    const params = { taskId: this.#taskId, ...fields };
    await remote.call(link, method, params, z.unknown(), { signal, timeoutMs: remote.timeoutMs });
  }
}
