import type { Json, JsonObject } from "@proto/core";
import { objectOf, stringOf } from "@proto/core/internal";
import type { RpcErrorObject, RpcId, RpcRequest } from "@proto/wire";
import { rpcCodes } from "@proto/wire/internal";
import { acpCodes } from "../../errors.js";
import type { Ends, Reply } from "../dialect.js";
import { oneOf } from "../fields.js";
import { V1Updates, withOriginals } from "./updates.js";

const stopReasons = ["end_turn", "max_tokens", "max_turn_requests", "refusal", "cancelled"];
const usualStates = ["idle", "running", "requires_action"];

/** A v1 prompt, which stays open until the work that it started has ended. */
interface Turn {
  id: RpcId;
  /** The agent was busy already, so what it says first may belong to that work. */
  wasBusy: boolean;
  isAccepted?: boolean;
  isEchoed?: boolean;
  isCancelled?: boolean;
  hasOutput?: boolean;
  /** An ending that overtook the reply to the prompt. */
  ending?: JsonObject;
}

/** One session of a v2 agent, whose states are turned into the turns of v1. */
export class AgentSession {
  updates: V1Updates;
  readonly #id: string;
  readonly #ends: Ends;
  readonly #client: JsonObject;
  readonly #turns = new Map<Json | undefined, Turn>();
  #state: JsonObject = { state: "idle" };
  #reportsWork = false;
  /** The message that repeats our last prompt. v1 has no such echo. */
  #echoId?: Json;

  constructor(id: string, ends: Ends, clientCapabilities: JsonObject) {
    this.#id = id;
    this.#ends = ends;
    this.#client = clientCapabilities;
    this.updates = this.#createUpdates();
  }

  /** A replay sends everything again, prompts included. */
  beginReplay(): void {
    this.updates = this.#createUpdates();
    this.#echoId = undefined;
  }

  prompt(request: RpcRequest): void {
    const turn: Turn = { id: request.id, wasBusy: this.#state.state !== "idle" };
    this.#turns.set(turn.id, turn);
    // An agent that knew the key would start no work, and the turn would never end.
    const params = { ...request.params, idempotencyKey: undefined };
    this.#ends.peer.request({ ...request, params }, (reply) => this.#accepted(turn, reply));
  }

  hasTurn(id: Json | undefined): boolean {
    return this.#turns.has(id);
  }

  cancel(params: JsonObject = { sessionId: this.#id }): void {
    for (const turn of this.#turns.values()) turn.isCancelled = true;
    this.#ends.peer.notify("session/cancel", params);
  }

  close(): void {
    for (const turn of this.#turns.values()) this.#end(turn, { stopReason: "cancelled" });
  }

  receive(params: JsonObject): void {
    const update = objectOf(params.update);
    const kind = stringOf(update.sessionUpdate) ?? "";
    if (kind === "state_update") this.#changeState(update);
    else if (!(kind.startsWith("user_message") && this.#isEcho(update))) {
      if (/^(agent|tool_call)_/.test(kind))
        for (const turn of this.#turns.values()) turn.hasOutput = true;
      this.send(this.updates.translate(update), params);
    }
  }

  send(updates: JsonObject[], params?: JsonObject): void {
    for (const update of updates)
      this.#ends.engine.notify("session/update", { ...params, sessionId: this.#id, update });
  }

  #createUpdates(): V1Updates {
    const warn = (message: string) => this.#ends.logger.warn({ sessionId: this.#id }, message);
    return new V1Updates(this.#client, warn);
  }

  #accepted(turn: Turn, reply: Reply): void {
    if (reply.kind === "result") {
      turn.isAccepted = true;
      this.#echoId = objectOf(reply.result).messageId;
      if (turn.ending) this.#end(turn, turn.ending);
    } else if (turn.isCancelled && reply.error.code === acpCodes.cancelled)
      this.#end(turn, { stopReason: "cancelled" });
    else this.#end(turn, { stopReason: "error", error: reply.error });
  }

  /** Until the reply names the echo, it is taken to be the first user message that comes. */
  #isEcho({ messageId }: JsonObject): boolean {
    if (messageId === this.#echoId) return true;
    const turn = [...this.#turns.values()].find((turn) => !turn.isAccepted && !turn.isEchoed);
    if (!turn) return false;
    turn.isEchoed = true;
    this.#echoId = messageId;
    return true;
  }

  #changeState({ background: _background, ...state }: JsonObject): void {
    const before = this.#state;
    this.#state = state;
    if (state.state !== "idle") {
      this.#reportsWork = true;
      for (const turn of this.#turns.values()) turn.ending = undefined;
      const isUsual = oneOf(state.state, usualStates) && oneOf(before.state, usualStates);
      if (!isUsual && this.#turns.size > 0) this.send(withOriginals([state]));
      return;
    }
    this.send(withOriginals([], this.updates.tools.flush()));
    for (const turn of [...this.#turns.values()]) {
      if (!this.#isEnding(turn, before, state)) continue;
      if (turn.isAccepted) this.#end(turn, state);
      // Otherwise earlier work has ended, behind which the prompt is still held.
      else if (turn.isEchoed || (turn.hasOutput && !turn.wasBusy)) turn.ending = state;
    }
  }

  /** Idle after idle is a snapshot, unless it has news: work can end before it was reported. */
  #isEnding(turn: Turn, before: JsonObject, { stopReason }: JsonObject): boolean {
    if (before.state !== "idle") return true;
    if (stopReason == null) return false;
    if (turn.isCancelled && stopReason === "cancelled") return true;
    return stopReason !== before.stopReason || (turn.hasOutput === true && !this.#reportsWork);
  }

  #end(turn: Turn, idle: JsonObject): void {
    if (!this.#turns.delete(turn.id)) return;
    const { sessionUpdate, state, stopReason, error, ...rest } = idle;
    if (stopReason === "error") {
      this.#ends.engine.fail(turn.id, toError(objectOf(error)));
      return;
    }
    const known = oneOf(stopReason, stopReasons);
    if (!known && stringOf(stopReason)) {
      const loss = this.updates.loss(`The agent stopped for a reason of its own: ${stopReason}.`);
      this.send([...withOriginals([], loss), ...withOriginals([idle])]);
    }
    const usual = turn.isCancelled ? "cancelled" : "end_turn";
    this.#ends.engine.answer(turn.id, { ...rest, stopReason: known ?? usual });
  }
}

function toError({ code, message, data }: JsonObject): RpcErrorObject {
  return {
    code: typeof code === "number" ? code : rpcCodes.internalError,
    message: stringOf(message) ?? "The agent's work failed, and it gave no reason.",
    data,
  };
}
