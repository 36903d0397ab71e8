import { setTimeout as sleep } from "node:timers/promises";
import {
  type AgentEvent,
  type Answer,
  abortable,
  type Context,
  createMessage,
  type Ending,
  type Json,
  type Logger,
  type Message,
  onAbort,
  ProtoError,
} from "@proto/core";
import { stableId, validate } from "@proto/wire";
import { answerMessage } from "../answer.js";
import { missingExtensions } from "../card/description.js";
import { refusal } from "../errors.js";
import { objectOf } from "../native.js";
import { questionState } from "../status.js";
import { toSendRequest } from "../to-wire.js";
import type { Card, Frame } from "../wire.js";
import { findTaskId, type Unanswered, warnUncancelled } from "./find-task.js";
import { fingerprint, handleSchema } from "./handle.js";
import { withBackendIds } from "./references.js";
import type { CallOptions, Remote } from "./remote.js";
import { type Asked, type Stop, TaskReader } from "./task-reader.js";
import { withTimeLimit } from "./time-limit.js";
import { isInterruption, isTaskLost, leavesAuthRequired, watch } from "./watch.js";

/** How many answers in a row may be declined or refused before the task is given up. */
const maxFruitlessAnswers = 10;
/** How long a cancelled turn waits for the backend to hear of it. The telling goes on after that. */
const cancelGraceMs = 2000;
/** How long a cancel waits for the task's id, and for the backend to take it. */
const cancelTimeoutMs = 5 * 60_000;

/** Made once, since an abort without a reason makes a stack trace. */
const turnOver = new ProtoError("cancelled", "The turn is over.");

/** An answer on its way to the question with this key. */
type Delivery = { key: string; answer: Answer; isTaken?: boolean; failure?: ProtoError };

type Steps<Result> = AsyncGenerator<AgentEvent, Result>;

export interface Backend {
  /** The same for one agent in any process, and under any name. */
  id: string;
  remote: Remote;
  card: Card;
  /** Those that every call asks for. */
  extensions: string[];
  logger: Logger;
}

/** One run of a remote agent: one task, through its questions, to its ending. */
export class Turn {
  readonly #backend: Backend;
  readonly #remote: Remote;
  readonly #context: Context;
  /** Not the context's signal, because a cancel may need the stream that will bring the task's id. */
  readonly #requests = new AbortController();
  #reader: TaskReader;
  #opening?: Unanswered;
  #delivery?: Delivery;
  #cancelling?: Promise<unknown>;

  constructor(backend: Backend, context: Context) {
    this.#backend = backend;
    this.#remote = backend.remote;
    this.#context = context;
    const { peer, conversation, warn } = context;
    const asked = peer?.protocol === "a2a" ? peer.capabilities.extensions : undefined;
    const extensions = Array.isArray(asked) && asked.length > 0 ? asked.map(String) : undefined;
    const contextId = objectOf(conversation?.state).contextId?.toString();
    this.#reader = new TaskReader({ contextId, extensions }, backend.id, warn);
  }

  get #options(): CallOptions {
    const { trace, headers: forwarded, warn } = this.#context;
    const extensions = new Set([
      ...this.#backend.extensions,
      ...(this.#reader.place.extensions ?? []),
    ]);
    return {
      headers: trace,
      forwarded,
      extensions: [...extensions],
      warn,
      signal: this.#requests.signal,
    };
  }

  run(message: Message): Steps<void> {
    const missing = missingExtensions(
      this.#backend.card.capabilities,
      this.#options.extensions ?? [],
    );
    if (missing.length > 0) {
      const problem = `"${this.#remote.name}" requires the extensions ${missing.join(", ")}. Ask for them in A2A-Extensions, or list them under "extensions" in its config.`;
      throw refusal("invalid_request", "EXTENSION_SUPPORT_REQUIRED", problem);
    }
    // Callers choose their ids, and to the backend we are one caller: two must not pass for a repeat.
    const { caller, conversation } = this.#context;
    const id = stableId(caller.id, conversation?.id, message.id);
    return this.#drive(this.#open({ ...message, id }));
  }

  resume(stored: Json, answer: Answer | undefined): Steps<void> {
    const handle = validate(handleSchema, stored, "A2A handle");
    this.#reader = new TaskReader(handle, this.#backend.id, this.#context.warn);
    // A process can stop between writing a handle and putting its question. The answer that is then
    // on record belongs to the question before, and must not settle this one.
    if (answer && handle.question && fingerprint(answer) !== handle.earlierAnswer) {
      this.#delivery = { key: handle.question, answer };
    }
    if (answer) this.#reader.place.earlierAnswer = fingerprint(answer);
    return this.#drive(this.#watch());
  }

  async *#drive(opening: Steps<Stop>): Steps<void> {
    const { signal } = this.#context;
    const release = onAbort(signal, () => {
      if (ProtoError.from(signal.reason).code === "shutdown") this.#requests.abort(signal.reason);
      else this.#cancel();
    });
    let ending: Ending;
    try {
      signal.throwIfAborted();
      ending = yield* this.#converse(yield* opening);
      signal.throwIfAborted();
    } catch (error) {
      if (signal.aborted) throw signal.reason;
      // Nobody will take up a turn that has failed, so its task must not go on unwatched.
      const isShutdown = ProtoError.from(error).code === "shutdown";
      if (this.#reader.place.taskId && !isShutdown && !isTaskLost(error)) this.#cancel();
      throw this.#reader.place.taskId
        ? ProtoError.from(error, "backend_failed").afterDispatch()
        : error;
    } finally {
      release();
      if (!this.#cancelling) this.#requests.abort(turnOver);
      else await Promise.race([this.#cancelling, sleep(cancelGraceMs, undefined, { ref: false })]);
    }
    yield ending;
  }

  async *#open(message: Message): Steps<Stop> {
    // A cancel needs the task's id, which a stream may hold back until the agent speaks. Only a
    // caller that is itself waiting to see whether the reply is a lone message does without it.
    const { peer } = this.#context;
    const isAwaited = peer?.protocol === "a2a" && peer.capabilities.awaitsReply === true;
    const frames = this.#send(message, !(isAwaited && this.#remote.canStream));
    const firstFrame = frames.next().then((next) => (next.done ? undefined : next.value));
    // Kept for a cancel that comes before the task has an id.
    this.#opening = { messageId: message.id, contextId: this.#reader.place.contextId, firstFrame };
    const first = await abortable(firstFrame, this.#context.signal);
    if (!first) throw unanswered(this.#remote.name);
    try {
      const stop = (yield* this.#reader.read(first, true)) ?? (yield* this.#read(frames, false));
      if (stop) return stop;
    } catch (error) {
      if (!isInterruption(error)) throw error;
    } finally {
      await frames.return(undefined);
    }
    return yield* this.#watch();
  }

  async *#converse(first: Stop): Steps<Ending> {
    let fruitless = 0;
    let stop = first;
    while (stop.type === "question") {
      const { question, key } = stop;
      const earlier = this.#delivery?.key === key ? this.#delivery : undefined;
      const isRefused = earlier?.failure?.code === "invalid_request";
      if (earlier?.failure && !isRefused && fruitless > 0) throw earlier.failure;
      if (isRefused)
        this.#context.warn({ feature: "answer", message: `${earlier.failure?.message}` });

      const isLost = earlier && !earlier.isTaken && !isRefused;
      const answer = isLost ? earlier.answer : yield* this.#ask(stop);
      if (!answer) {
        this.#delivery = undefined;
        stop = yield* this.#watch();
        continue;
      }
      const isDeclined = answer.kind === "declined";
      fruitless = isDeclined || earlier?.failure ? fruitless + 1 : 0;
      // A2A has no way to decline, and an agent may take any reply for a yes. One that gave its
      // question an id follows our convention, and is told; any other has its task cancelled.
      if ((isDeclined && question.id === undefined) || fruitless > maxFruitlessAnswers) {
        this.#cancel();
        const text = `The task was stopped at a question that got no answer: ${question.text}`;
        const message = createMessage(text, { direction: "response" });
        return { type: "end", outcome: "cancelled", message };
      }
      stop = yield* this.#answer(stop, answer);
    }
    return stop;
  }

  /** Gives no answer if the task went on without one. */
  async *#ask({ question, key }: Asked): Steps<Answer | undefined> {
    const { place } = this.#reader;
    const { signal } = this.#context;
    Object.assign(place, { question: key, round: (place.round ?? 0) + 1 });
    yield this.#reader.handle();
    const withdrawal = new AbortController();
    const waiting = new AbortController();
    if (questionState(question) === "TASK_STATE_AUTH_REQUIRED") {
      const options = { ...this.#options, signal: waiting.signal };
      leavesAuthRequired(this.#remote, place.taskId ?? "", options).then(
        () => withdrawal.abort(new ProtoError("cancelled", "The agent needs no answer any more.")),
        () => {},
      );
    }
    let answer: Answer | undefined;
    try {
      const asking = this.#context.ask(question, { signal: withdrawal.signal });
      answer = await abortable(abortable(asking, withdrawal.signal), signal);
    } catch (error) {
      if (signal.aborted || !withdrawal.signal.aborted) throw error;
    } finally {
      waiting.abort();
    }
    // A question that was withdrawn is on record as declined.
    place.earlierAnswer = fingerprint(answer ?? { kind: "declined" });
    return answer;
  }

  async *#answer({ question, key }: Asked, answer: Answer): Steps<Stop> {
    const delivery: Delivery = { key, answer };
    this.#delivery = delivery;
    try {
      // Without a stream the call waits, since only its result tells a new question from the old.
      const frames = this.#send(answerMessage(question, answer, this.#answerId()), false);
      const stop = yield* this.#read(frames, true);
      if (stop) return stop;
    } catch (error) {
      if (!isInterruption(error)) throw error;
      // The question may have closed meanwhile. The task itself will say.
      if (!delivery.isTaken) delivery.failure = ProtoError.from(error);
    }
    if (!delivery.isTaken) delivery.failure ??= unanswered(this.#remote.name);
    return yield* this.#watch();
  }

  async *#watch(): Steps<Stop> {
    const frames = watch(this.#remote, this.#reader.place.taskId ?? "", this.#options);
    return (yield* this.#read(frames, false)) ?? Promise.reject(unanswered(this.#remote.name));
  }

  /** Reads up to the task's next stop, or the end of `frames`. */
  async *#read(frames: AsyncIterable<Frame>, isReply: boolean): Steps<Stop | undefined> {
    const delivery = this.#delivery;
    let isFirst = isReply;
    let answered: Asked | undefined;
    for await (const frame of frames) {
      this.#context.signal.throwIfAborted();
      // An update that says nothing new gives no event, but it is still a sign of life.
      if (frame.statusUpdate) this.#context.progress({});
      if (delivery && !delivery.isTaken && !delivery.failure?.native) {
        const id = this.#answerId();
        delivery.isTaken =
          isReply || frame.task?.history?.some(({ messageId }) => messageId === id);
      }
      const stop = yield* this.#reader.read(frame, isFirst);
      isFirst = false;
      // A snapshot shows the old question until the agent has got round to the answer.
      const isOld = stop?.type === "question" && stop.key === delivery?.key && delivery.isTaken;
      answered = isOld && frame.task ? stop : undefined;
      if (stop && !answered) return stop;
    }
    return answered;
  }

  #send(message: Message, returnImmediately: boolean): AsyncGenerator<Frame> {
    const { place } = this.#reader;
    place.messageId = message.id;
    const { warn } = this.#context;
    const request = toSendRequest(withBackendIds(message, this.#backend.id, warn), place, warn);
    const explicit = { ...request, configuration: { ...request.configuration, returnImmediately } };
    const isExplicit = returnImmediately || !this.#remote.canStream;
    return this.#remote.send(isExplicit ? explicit : request, this.#options);
  }

  /** The same in any process, so that the backend can tell an answer that is sent again. */
  #answerId(): string {
    return stableId(this.#reader.place.taskId, this.#reader.place.round);
  }

  #cancel(): void {
    const { name } = this.#remote;
    const limit = { what: `Cancelling a task of "${name}"`, timeoutMs: cancelTimeoutMs };
    this.#cancelling ??= withTimeLimit(limit, async (signal) => {
      const options = { ...this.#options, signal };
      let id = this.#reader.place.taskId;
      try {
        if (!id && this.#opening) id = await findTaskId(this.#remote, this.#opening, options);
      } finally {
        this.#requests.abort();
      }
      if (id) await this.#remote.request("CancelTask", { id }, options);
    }).catch((error) => warnUncancelled(this.#backend.logger, name, error));
  }
}

function unanswered(name: string): ProtoError {
  return new ProtoError("unavailable", `"${name}" closed its stream with no reply.`, {
    dispatched: true,
  });
}
