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
import { fromWireChange } from "../../from-wire.js";
import { withoutRelayEnvelope } from "../../native.js";
import { at, metaKeys, progressParams } from "../../wire.js";
import { Audience } from "../audience.js";
import type { Seat } from "../isolation.js";
import { isDormant, isQuiet } from "../ride.js";
import { Strays } from "../strays.js";
import type { OpenCall } from "../transport/transport.js";
import { answer, checkDeclared, mcpPeer, type ServerRequest } from "./answer.js";
import { OpenCalls } from "./open-calls.js";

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
    if (!this.#wasLastCancelled || call.token === undefined) return;
    call.leftAt = performance.now();
    this.strays.add(call.token, { isOver: true, leftAt: call.leftAt, mayAsk: !isQuiet(call.ride) });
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
    if (this.#options.seat().use === "lane") {
      const listeners = calls.map(({ context }) => mcpPeer(context));
      return listeners.findLast((peer) => peer?.settings?.logLevel) ?? mcpPeer(call.context);
    }
    const isCertain =
      only.kind !== "client" || (calls.length === 1 && this.strays.all().length === 0);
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
    const suspects = this.#suspects();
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

  /** The calls that an unnamed question may be put on. Throws if it may be somebody else's. */
  #suspects(): OpenCall[] {
    const open = this.calls.askable();
    if (open.length === 0) return open;
    const { name, seat } = this.#options;
    if (seat().use === "lane") return this.#suspectsOnLane(open);
    const { only, requests } = this.audience;
    if (only && (only.kind !== "client" || requests === 1)) return open;
    const served = only ? "other calls that came without a session" : "others too";
    const why = `"${name}" has served ${served}, and does not say whom it asks.`;
    throw this.#refusal(open, `${why} The default "isolation" avoids that.`);
  }

  #suspectsOnLane(open: OpenCall[]): OpenCall[] {
    const awake = open.filter(({ ride }) => !isDormant(ride));
    const suspects = awake.length > 0 ? awake : open;
    if (this.strays.mayAsk && suspects.every(({ ride }) => isQuiet(ride))) {
      throw this.#refusal(suspects, "it could be that of a call that was cancelled.");
    }
    for (const { ride } of suspects) ride?.subject.seen("asks");
    if (suspects.length === 1) return suspects;
    throw this.#refusal(suspects, "it could be that of any of several calls. Call again.");
  }

  #refusal(suspects: OpenCall[], why: string): ProtoError {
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
  const { ride } = call;
  call.answering++;
  if (ride) ride.askedAt = performance.now();
  try {
    return await answer(request, call, signal, mayBeAnothers);
  } finally {
    if (--call.answering === 0 && ride) ride.askedAt = undefined;
  }
}
