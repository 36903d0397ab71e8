import {
  type Json,
  type JsonObject,
  type Logger,
  type PeerChannel,
  ProtoError,
  Shares,
  stringifyJson,
  type ToolsetChange,
} from "@proto/core";
import { fromWireChange } from "../changes.js";
import { withoutRelayEnvelope } from "../native.js";
import { at, metaKeys, progressParams } from "../wire.js";
import { answer, checkDeclared, mcpPeer, type ServerRequest } from "./answer.js";
import { Audience } from "./audience.js";
import { OpenCalls } from "./open-calls.js";
import type { Seat } from "./seats.js";
import { Strays } from "./strays.js";
import type { OpenCall } from "./transport.js";

const maxQuestions = 1000;

export interface RelayOptions {
  name: string;
  /** Whom the link is for now. */
  seat(): Seat;
  logger: Logger;
  changed(change: ToolsetChange): void;
}

/** Takes what a server sends unasked to whoever caused it, and to nobody if that is in doubt. */
export class Relay {
  readonly calls = new OpenCalls();
  readonly strays = new Strays();
  readonly audience = new Audience();
  /** Whether the server has made a request that did not name its call. */
  hasAsked = false;
  /** Whether a call was left before its result, and so may still be running. */
  hasStray = false;
  readonly #options: RelayOptions;
  #wasLastCancelled = false;
  readonly #questions = new Shares(maxQuestions);

  constructor(options: RelayOptions) {
    this.#options = options;
  }

  ended(call: OpenCall): void {
    call.isOver = true;
    if (!call.isInteractive) return;
    this.#wasLastCancelled = call.context.signal.aborted;
    this.hasStray ||= this.#wasLastCancelled;
    if (!this.#wasLastCancelled || call.token === undefined) return;
    call.leftAt = performance.now();
    this.strays.add(call.token, { isOver: true, leftAt: call.leftAt });
  }

  async request(
    method: string,
    params: JsonObject | undefined,
    signal: AbortSignal,
    origin?: OpenCall,
  ): Promise<Json> {
    if (method === "ping") return {};
    const { capabilities, session, roots } = this.#options.seat();
    checkDeclared(method, capabilities);
    if (method === "roots/list" && !session) return roots ?? { roots: [] };

    const known = origin ?? this.#byTask(params);
    const release = this.#questions.tryTake({ caller: known?.context.caller.id ?? "" });
    if (!release) throw new ProtoError("rate_limited", "Too many questions are open.");
    try {
      const request = { method, params };
      return await (known ? put(request, known, signal) : this.#putUnnamed(request, signal));
    } finally {
      release();
    }
  }

  notification(method: string, params: JsonObject | undefined, origin?: OpenCall): void {
    if (method === "notifications/progress") {
      const update = progressParams.safeParse(params).data;
      if (!update) return;
      const { progressToken, message, progress: done, total } = update;
      this.calls.get(progressToken)?.context.progress({ message, done, total });
    } else if (method === "notifications/tasks/status") {
      const message = params?.statusMessage;
      if (typeof message === "string") this.#byTask(params)?.context.progress({ message });
    } else {
      const change = fromWireChange(method, withoutRelayEnvelope(params));
      if (change) this.#options.changed(change);
      else this.#pass(method, params, origin ?? this.#byTask(params));
    }
  }

  /** A log line, or a notification that we do not know. */
  #pass(method: string, params: JsonObject | undefined, origin: OpenCall | undefined): void {
    const listener = origin ? mcpPeer(origin.context) : this.#listener();
    const { name, logger } = this.#options;
    if (listener) listener.notify(method, withoutRelayEnvelope(params));
    else logger.debug({ backend: name }, `${method} ${stringifyJson(params ?? {})}`);
  }

  #listener(): PeerChannel | undefined {
    const { only } = this.audience;
    const calls = this.calls.all().filter(({ isLook }) => !isLook);
    const call = this.calls.askable(calls).at(-1) ?? calls.at(-1);
    if (!only || !call) return this.#session();
    const isCertain = only.kind !== "client" || (calls.length === 1 && !this.hasStray);
    return isCertain ? mcpPeer(call.context) : undefined;
  }

  /** The MCP session that is the link's only party, from the start if the link is its own. */
  #session(): PeerChannel | undefined {
    const { capabilities, session } = this.#options.seat();
    return this.audience.session ?? (capabilities.roots ? session : undefined);
  }

  #byTask(params: JsonObject | undefined): OpenCall | undefined {
    const id = at(params, "_meta", metaKeys.relatedTask, "taskId") ?? params?.taskId;
    if (typeof id !== "string") return undefined;
    return this.calls.all().find(({ tasks }) => tasks?.includes(id));
  }

  async #putUnnamed(request: ServerRequest, signal: AbortSignal): Promise<Json> {
    this.hasAsked = true;
    const suspects = this.calls.askable();
    if (suspects.length > 0 && !this.#isCertain()) throw this.#refusal(suspects);
    for (;;) {
      const call = await this.calls.carrier(suspects);
      if (!call) break;
      try {
        return await put(request, call, signal, this.calls.askable(suspects).length > 1);
      } catch (error) {
        // A question that outlasts the call it was put on was not that call's.
        if (signal.aborted || this.calls.askable([call]).length > 0) throw error;
      }
    }
    // Nobody should be asked to confirm what they have just cancelled.
    const isWanted =
      request.method === "roots/list" ||
      (!this.#wasLastCancelled && suspects.every(({ hasResult }) => hasResult));
    const session = isWanted ? this.#session() : undefined;
    if (!session) {
      throw new ProtoError("conflict", "A question was refused: no call is waiting for it.");
    }
    return session.request(request.method, withoutRelayEnvelope(request.params), { signal });
  }

  #isCertain(): boolean {
    const { only, requests } = this.audience;
    if (only?.kind !== "client") return only !== undefined;
    return !this.hasStray && (requests === 1 || this.#options.seat().use === "lane");
  }

  #refusal(suspects: OpenCall[]): ProtoError {
    const { name, seat } = this.#options;
    const why =
      seat().use === "lane"
        ? "it could be that of a call that was cancelled. Call again."
        : `"${name}" has served others too, and does not say whom it asks. The default "isolation" avoids that.`;
    const message = `A question was refused: ${why}`;
    for (const { context } of suspects) context.warn({ feature: "question", message });
    return new ProtoError("conflict", message);
  }
}

async function put(
  request: ServerRequest,
  call: OpenCall,
  signal: AbortSignal,
  mayBeAnothers = false,
): Promise<Json> {
  call.answering++;
  try {
    return await answer(request, call, signal, mayBeAnothers);
  } finally {
    call.answering--;
  }
}
