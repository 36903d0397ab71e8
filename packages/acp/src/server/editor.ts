import {
  type Answer,
  checkAnswer,
  type Json,
  type JsonObject,
  type Logger,
  type PeerChannel,
  ProtoError,
  type Question,
  type Warning,
} from "@proto/core";
import { objectOf } from "@proto/core/internal";
import { type RpcPeer, validate } from "@proto/wire";
import type { EditorPeer, Opening, SessionPeer } from "../editor-peer.js";
import { hasExtension } from "../extension.js";
import { fromElicitationResponse, fromPermissionResponse } from "../from-wire/question.js";
import { kept } from "../native.js";
import { toElicitationRequest, toPermissionRequest } from "../to-wire/question.js";
import { fitUpdate, toNotice, toNotification, withoutV2 } from "../to-wire/update.js";
import { elicitationResponse, permissionResponse } from "../wire.js";
import { within } from "../within.js";
import { createPeerSession } from "./peer-session.js";

/** `cancelled` means that the client has cancelled the whole turn. */
type Reply = Answer | "cancelled";

/** A barrier that is this late is not coming, as when the turn has stopped at a question. */
const barrierMs = 1000;

/** Sends one session's updates and questions to the client. */
export class Editor {
  readonly sessionId: string;
  readonly peer: SessionPeer;
  /** Passes on a notification that the client sent about this session. */
  readonly receive: (method: string, params?: JsonObject) => void;
  readonly close: () => void;
  /** The latest title that the agent gave the session. */
  title?: string;
  onTitle?(): void;
  readonly #rpc: RpcPeer;
  readonly #logger: Logger;
  readonly #barriers = new Map<string, () => void>();
  #held?: [string, JsonObject | undefined][];
  #openRequests = 0;

  constructor(
    rpc: RpcPeer,
    client: EditorPeer,
    sessionId: string,
    opening: Opening,
    logger: Logger,
  ) {
    this.sessionId = sessionId;
    this.#rpc = rpc;
    this.#logger = logger;
    const channel: PeerChannel = {
      request: (method, params, options) =>
        client.request(method, { ...params, sessionId }, options),
      notify: (method, params) => {
        if (this.#held) this.#held.push([method, params]);
        else this.#notify(method, params);
      },
    };
    const { peer: session, receive, close } = createPeerSession(sessionId, channel);
    this.receive = receive;
    this.close = close;
    this.peer = {
      ...client,
      ...channel,
      session,
      opening,
      shown: (barrier) =>
        within(
          barrierMs,
          new Promise<void>((resolve) => this.#barriers.set(barrier, resolve)),
        ).finally(() => this.#barriers.delete(barrier)),
      hold: () => {
        if (this.#openRequests > 0) this.#held ??= [];
      },
    };
  }

  readonly warn = ({ feature, message }: Warning) => this.#logger.warn({ feature }, message);

  /** A warning that belongs to no turn. */
  readonly notice = (warning: Warning) => {
    this.warn(warning);
    this.peer.notify("session/update", { update: toNotice(warning.message) });
  };

  /** Works on a request of the client's. What `peer.hold` keeps back meanwhile follows the reply. */
  async answering<T>(work: () => Promise<T>): Promise<T> {
    this.#openRequests++;
    try {
      return await work();
    } finally {
      setImmediate(() => {
        this.#openRequests--;
        const held = this.#held ?? [];
        this.#held = undefined;
        for (const [method, params] of held) this.#notify(method, params);
      });
    }
  }

  /** The turn has been shown up to this barrier. */
  reached(barrier: string): void {
    this.#barriers.get(barrier)?.();
  }

  /** Sends the updates now, and resolves when the client is ready for more. */
  update(updates: readonly JsonObject[]): Promise<void> {
    for (const update of updates) this.#notify("session/update", toNotification(update));
    return this.#rpc.drained();
  }

  /**
   * Asks by a request, or returns nothing if this client has none that fits. An error or a reply
   * that is no answer declines the question.
   */
  ask(question: Question, signal: AbortSignal | undefined): Promise<Reply> | undefined {
    return this.#send(question, signal)
      ?.then((reply) => (reply === "cancelled" ? reply : checkAnswer(question, reply)))
      .catch((error): Reply => {
        if (signal?.aborted || this.#rpc.closed) throw error;
        this.#logger.warn({}, `A question counts as declined. ${ProtoError.from(error).message}`);
        return { kind: "declined" };
      });
  }

  #notify(method: string, params: JsonObject = {}): void {
    const { sessionId } = this;
    if (method !== "session/update") {
      this.#rpc.notify(method, { ...params, sessionId });
      return;
    }
    const update = fitUpdate(objectOf(params.update), this.peer.capabilities);
    if (update?.sessionUpdate === "session_info_update" && typeof update.title === "string") {
      this.title = update.title;
      this.onTitle?.();
    }
    if (update) this.#rpc.notify(method, { ...params, update, sessionId });
  }

  #send(question: Question, signal: AbortSignal | undefined): Promise<Reply> | undefined {
    const { capabilities } = this.peer;
    const request = (method: string, params: JsonObject): Promise<Json> =>
      this.#rpc.request(method, { ...params, sessionId: this.sessionId }, { signal });
    const elicit = (params: JsonObject) =>
      request("elicitation/create", params).then((result) =>
        validate(elicitationResponse, result, "reply"),
      );
    const modes = objectOf(capabilities.elicitation);
    const { $url } = kept(question);
    if ($url && modes.url != null) {
      return elicit(objectOf($url)).then(({ action }) =>
        action === "accept" ? { kind: "option", optionId: action } : { kind: "declined" },
      );
    }
    const isForm = modes.form != null && question.kind !== "permission";
    const form = isForm && toElicitationRequest(question, hasExtension(capabilities));
    if (form) return elicit(form).then((response) => fromElicitationResponse(question, response));
    if (!("options" in question)) return undefined;

    const whole = toPermissionRequest(question, this.warn);
    const plain = { ...withoutV2(whole), toolCall: withoutV2(objectOf(whole.toolCall)) };
    return request("session/request_permission", capabilities.$v2 ? whole : plain).then(
      (result) => {
        const response = validate(permissionResponse, result, "reply");
        if (response.outcome.outcome === "cancelled") return "cancelled";
        return fromPermissionResponse(response);
      },
    );
  }
}
