import {
  type Json,
  type JsonObject,
  type Logger,
  type PeerChannel,
  ProtoError,
  sleep,
  stringifyJson,
} from "@proto/core";
import { Shares } from "@proto/core/internal";
import { RpcError } from "@proto/wire";
import { withoutRelayEnvelope } from "../../native.js";
import { at, metaKeys, progressParams } from "../../wire.js";
import { allows } from "../capabilities.js";
import type { Scope } from "../isolation.js";
import { mcpPeer, Usage } from "../requester.js";
import { isAbandoned } from "../scheduler.js";
import { answer, type ServerRequest } from "./answer.js";
import { isAskable, isList, type OpenCall, OpenCalls } from "./open-calls.js";

const maxQuestions = 1000;
/** How long a question waits for the calls that did not cause it to finish. */
const hold = { steps: 10, stepMs: 25 };

export interface RelayOptions {
  name: string;
  /** Whom the connection is for now. That changes when a spare one is taken over. */
  scope(): Scope;
  logger: Logger;
}

/**
 * Takes a server's requests and notifications to whoever caused them, and to nobody if that is in
 * doubt. Over Streamable HTTP a message comes with its `origin`, the call on whose stream it was
 * sent. On stdio it is unattributed, unless it names a task or a progress token.
 */
export class Relay {
  readonly calls = new OpenCalls();
  readonly usage = new Usage();
  /** Whether the server has made an unattributed request. */
  hasAsked = false;
  readonly #options: RelayOptions;
  readonly #questions = new Shares(maxQuestions);

  constructor(options: RelayOptions) {
    this.#options = options;
  }

  async request(request: ServerRequest, signal: AbortSignal, origin?: OpenCall): Promise<Json> {
    const { method, params } = request;
    if (method === "ping") return {};
    const { capabilities, session, roots } = this.#options.scope();
    if (!allows(capabilities, method)) throw RpcError.methodNotFound(method);
    if (method === "roots/list" && !session) return roots ?? { roots: [] };

    const call = origin ?? this.#byTask(params);
    const release = this.#questions.tryTake({ caller: call?.context.caller.id ?? "" });
    if (!release) throw new ProtoError("rate_limited", "Too many questions are open.");
    const reply = call ? answer(request, call, signal) : this.#answerUnattributed(request, signal);
    return reply.finally(release);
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
      // A log line, or a notification that we do not know.
      const call = origin ?? this.#byTask(params);
      const listener = call ? mcpPeer(call.context) : this.#listener();
      const { name, logger } = this.#options;
      if (listener) listener.notify(method, withoutRelayEnvelope(params));
      else logger.debug({ backend: name }, `${method} ${stringifyJson(params ?? {})}`);
    }
  }

  /** Who may hear an unattributed notification. */
  #listener(): PeerChannel | undefined {
    const { only } = this.usage;
    const calls = this.calls.all().filter((call) => !isList(call));
    const call = calls.findLast(isAskable) ?? calls.at(-1);
    if (!only || !call) return this.#session();
    if (this.#options.scope().kind === "sessionless") {
      const listeners = calls.map(({ context }) => mcpPeer(context));
      return listeners.findLast((peer) => peer?.settings?.logLevel) ?? mcpPeer(call.context);
    }
    const isCertain =
      only.kind !== "sessionless" || (calls.length === 1 && this.calls.cancelled().length === 0);
    return isCertain ? mcpPeer(call.context) : undefined;
  }

  /** The MCP session that is the only requester. One with roots is that before its first request. */
  #session(): PeerChannel | undefined {
    const { capabilities, session } = this.#options.scope();
    return this.usage.session ?? (capabilities.roots ? session : undefined);
  }

  #byTask(params: JsonObject | undefined): OpenCall | undefined {
    const id = at(params, "_meta", metaKeys.relatedTask, "taskId") ?? params?.taskId;
    if (typeof id !== "string") return undefined;
    return this.calls.all().find(({ tasks }) => tasks?.includes(id));
  }

  async #answerUnattributed(request: ServerRequest, signal: AbortSignal): Promise<Json> {
    this.hasAsked = true;
    const candidates = this.#candidates();
    for (let call = await choose(candidates); call; call = await choose(candidates)) {
      try {
        return await answer(request, call, signal, candidates.filter(isAskable).length > 1);
      } catch (error) {
        // A question that outlasts the call it was put on was not that call's.
        if (signal.aborted || isAskable(call)) throw error;
      }
    }
    // A session can be asked outside a call, but not to confirm what it has just cancelled.
    const isWanted =
      request.method === "roots/list" ||
      (!this.calls.wasLastCancelled && candidates.every(({ hasResult }) => hasResult));
    const session = isWanted ? this.#session() : undefined;
    if (!session) throw refusal([], "no call is waiting for it.");
    return session.request(request.method, withoutRelayEnvelope(request.params), { signal });
  }

  /** The calls that an unattributed question may be put on. Throws if it may be somebody else's. */
  #candidates(): OpenCall[] {
    const open = this.calls.all().filter(isAskable);
    if (open.length === 0) return open;
    const { name, scope } = this.#options;
    if (scope().kind === "sessionless") return this.#scheduledCandidates(open);
    const { only, requests } = this.usage;
    if (only && (only.kind !== "sessionless" || requests === 1)) return open;
    const served = only ? "other calls that came without a session" : "others too";
    const why = `"${name}" has served ${served}, and does not say whom it asks.`;
    throw refusal(open, `${why} The default "isolation" avoids that.`);
  }

  /** Each call of a sessionless client may be another person's, so there can be only one. */
  #scheduledCandidates(open: OpenCall[]): OpenCall[] {
    const active = open.filter(({ scheduled }) => !isAbandoned(scheduled));
    const candidates = active.length > 0 ? active : open;
    const noneAsks = candidates.every(({ scheduled }) => scheduled?.asks() === false);
    if (noneAsks && this.calls.cancelled().some(({ mayAsk }) => mayAsk)) {
      throw refusal(candidates, "it could be that of a call that was cancelled.");
    }
    for (const { scheduled } of candidates) scheduled?.record(true);
    if (candidates.length === 1) return candidates;
    throw refusal(candidates, "it could be that of any of several calls. Call again.");
  }
}

/**
 * Which of one requester's calls a question is put on. Any of them reaches that requester, but a
 * call is timed and may be cancelled, so the one that is waiting for the answer is the best.
 */
async function choose(candidates: OpenCall[]): Promise<OpenCall | undefined> {
  for (let step = 0; step < hold.steps && candidates.filter(isAskable).length > 1; step++) {
    await sleep(hold.stepMs);
  }
  const left = candidates.filter(isAskable);
  return left.findLast(({ answering }) => answering === 0) ?? left.at(-1);
}

/** The error for the server. The callers of `calls` are warned. */
function refusal(calls: OpenCall[], why: string): ProtoError {
  const message = `A question was refused: ${why}`;
  for (const { context } of calls) context.warn({ feature: "question", message });
  return new ProtoError("conflict", message);
}
