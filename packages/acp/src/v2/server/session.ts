import type { Json, JsonObject, Release } from "@proto/core";
import { objectOf, stringOf, weigh } from "@proto/core/internal";
import type { RpcErrorObject, RpcId, RpcRequest } from "@proto/wire";
import { rpcCodes } from "@proto/wire/internal";
import { acpCodes, toRpcError } from "../../errors.js";
import { holdOpen } from "../../hold-open.js";
import type { Ends, Reply } from "../dialect.js";
import { oneOf } from "../fields.js";
import { recent } from "../recent.js";
import { V2Updates } from "./updates.js";

const maxHeldPrompts = 32;
const cancelledError = { code: acpCodes.cancelled, message: "The prompt was cancelled." };

interface Prompt {
  params: JsonObject;
  messageId: string;
  /** The client gave it a key, and so may send it again. */
  mayRepeat: boolean;
  /** The requests that wait for its answer: the first, and its retries. */
  requestIds: RpcId[];
  /** Stops counting it against its caller's share. The engine counts it from its turn on. */
  release: Release;
}

interface Turn extends Prompt {
  isAccepted?: boolean;
  /** How a v2 agent behind the engine said that it stopped. */
  ending?: JsonObject;
  questions: Set<Json | undefined>;
  openTools: Set<Json | undefined>;
}

/** One session of a v2 client, to which the turns of v1 are reported as states. */
export class ClientSession {
  readonly updates = new V2Updates();
  readonly #id: string;
  readonly #ends: Ends;
  /** The messages of prompts that had a key. Beyond these, the engine knows a key. */
  readonly #inserted = recent<true>();
  /** v1 runs one turn at a time, and v2 lets an agent hold a prompt until it can be inserted. */
  #held: Prompt[] = [];
  readonly #keyPrefix = crypto.randomUUID();
  #prompts = 0;
  #turn?: Turn;
  #state = "idle";

  constructor(id: string, ends: Ends) {
    this.#id = id;
    this.#ends = ends;
  }

  prompt({ id, params = {} }: RpcRequest): void {
    const { peer } = this.#ends;
    const mayRepeat = params.idempotencyKey != null;
    const key = params.idempotencyKey ?? `${this.#keyPrefix}:${++this.#prompts}`;
    if (!/^.{1,255}$/su.test(stringOf(key) ?? "")) {
      const message = "Invalid params at idempotencyKey: expected a string of 1 to 255 characters";
      peer.fail(id, { code: rpcCodes.invalidParams, message });
      return;
    }
    // The engine names a message in this way too, so it keeps its id in a retry and in a replay.
    const messageId = `${this.#id}:${key}`;
    const first = [this.#turn, ...this.#held].find((prompt) => prompt?.messageId === messageId);
    if (this.#inserted.has(messageId)) peer.answer(id, { messageId });
    else if (first && first.requestIds.length < maxHeldPrompts) first.requestIds.push(id);
    else if (first || this.#held.length >= maxHeldPrompts) {
      const message = `${maxHeldPrompts} prompts are already waiting for this session's turn to end.`;
      peer.fail(id, { code: rpcCodes.invalidRequest, message });
    } else this.#hold(id, { params: { ...params, idempotencyKey: key }, messageId, mayRepeat });
  }

  /** Cancels the prompts that are held, or only the request `id` if it is one of them. */
  cancelHeld(id?: Json): void {
    for (const prompt of this.#held) {
      const cancelled = prompt.requestIds.filter(
        (requestId) => id === undefined || requestId === id,
      );
      prompt.requestIds = prompt.requestIds.filter((requestId) => !cancelled.includes(requestId));
      for (const requestId of cancelled) this.#ends.peer.fail(requestId, cancelledError);
      if (prompt.requestIds.length === 0) prompt.release();
    }
    this.#held = this.#held.filter(({ requestIds }) => requestIds.length > 0);
  }

  /** The engine has closed the session, perhaps before it answered the prompt. */
  close(): void {
    this.cancelHeld();
    if (this.#turn) this.#end(this.#turn, { stopReason: "cancelled" });
  }

  /** What v2 requires before the reply to `session/resume`. */
  resumed({ hasReplayed }: { hasReplayed: boolean }): void {
    if (hasReplayed) this.#send({ sessionUpdate: "replay_complete" });
    this.#report(this.#state);
  }

  receive(params: JsonObject): void {
    const turn = this.#turn;
    this.#accept(turn);
    for (const update of this.updates.translate(objectOf(params.update))) {
      const { sessionUpdate: type, toolCallId, status, state } = update;
      if (type === "tool_call_update") {
        if (oneOf(status, ["completed", "failed", "cancelled"])) turn?.openTools.delete(toolCallId);
        else if (status != null || update.title != null) turn?.openTools.add(toolCallId);
      }
      if (type !== "state_update") this.#send(update, params);
      else if (turn && state === "idle") turn.ending = update;
      else if (turn) this.#report(stringOf(state) ?? "unknown", update);
    }
  }

  /** The turn is blocked for as long as the client has a question open. */
  asked(id: RpcId): void {
    this.#accept(this.#turn);
    if (this.#turn?.questions.add(id).size === 1) this.#report("requires_action");
  }

  answered(id: Json | undefined): void {
    const questions = this.#turn?.questions;
    if (questions?.delete(id) && questions.size === 0) this.#report("running");
  }

  #hold(id: RpcId, prompt: Omit<Prompt, "requestIds" | "release">): void {
    try {
      const release = holdOpen(this.#ends.caller, weigh(prompt.params));
      this.#held.push({ ...prompt, requestIds: [id], release });
    } catch (error) {
      this.#ends.peer.fail(id, toRpcError(error).toJSON());
    }
    this.#next();
  }

  #next(): void {
    const prompt = this.#turn ? undefined : this.#held.shift();
    if (!prompt) return;
    prompt.release();
    const turn: Turn = { ...prompt, questions: new Set(), openTools: new Set() };
    this.#turn = turn;
    // The client may use its id again once it is answered, while the engine's request is still open.
    const id = crypto.randomUUID();
    const request = { kind: "request", id, method: "session/prompt", params: turn.params } as const;
    // The engine says nothing when it accepts a prompt, but refuses one without waiting for anything.
    setImmediate(() => this.#accept(turn));
    this.#ends.engine.request(request, (reply) => this.#replied(turn, reply));
  }

  #accept(turn: Turn | undefined): void {
    if (!turn || turn !== this.#turn || turn.isAccepted) return;
    const { messageId, mayRepeat, params, requestIds } = turn;
    turn.isAccepted = true;
    if (mayRepeat) this.#inserted.set(messageId, true);
    for (const requestId of requestIds) this.#ends.peer.answer(requestId, { messageId });
    this.updates.beginReply(messageId, { mayRepeat });
    this.#send({ sessionUpdate: "user_message", messageId, content: params.prompt });
    this.#report("running");
  }

  #replied(turn: Turn, reply: Reply): void {
    if (turn !== this.#turn) return;
    if (reply.kind === "result") {
      const result = objectOf(reply.result);
      this.#end(turn, result.stopReason === "end_turn" ? { ...result, ...turn.ending } : result);
    } else if (!turn.isAccepted && reply.error.code !== rpcCodes.internalError) {
      // An internal error is a turn that failed, however quickly. Any other is a refusal.
      this.#turn = undefined;
      const error = toV2Error(reply.error, this.#id);
      for (const requestId of turn.requestIds) this.#ends.peer.fail(requestId, error);
    } else if (reply.error.code === acpCodes.cancelled)
      this.#end(turn, { stopReason: "cancelled" });
    else this.#end(turn, { stopReason: "error", error: reply.error });
    this.#next();
  }

  #end(turn: Turn, ending: JsonObject): void {
    this.#accept(turn);
    this.#turn = undefined;
    // v1 leaves it to the client to mark these.
    for (const toolCallId of ending.stopReason === "cancelled" ? turn.openTools : [])
      this.#send({ sessionUpdate: "tool_call_update", toolCallId, status: "cancelled" });
    this.updates.endMessage();
    this.#report("idle", ending);
  }

  #report(state: string, fields?: JsonObject): void {
    this.#state = state;
    this.#send({ ...fields, sessionUpdate: "state_update", state });
  }

  #send(update: JsonObject, params?: JsonObject): void {
    this.#ends.peer.notify("session/update", { ...params, sessionId: this.#id, update });
  }
}

/** v2 names the session that was not found. */
export function toV2Error(error: RpcErrorObject, sessionId: Json | undefined): RpcErrorObject {
  const isNamed = error.code === acpCodes.notFound && typeof sessionId === "string";
  return isNamed ? { ...error, data: error.data ?? { sessionId } } : error;
}
