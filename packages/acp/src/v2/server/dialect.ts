import type { Duplex, Json, JsonObject } from "@proto/core";
import { objectOf, objectsOf, stringOf } from "@proto/core/internal";
import { RpcError, type RpcId, type RpcRequest } from "@proto/wire";
import { rpcCodes } from "@proto/wire/internal";
import { acpCodes } from "../../errors.js";
import {
  type Call,
  type Dialect,
  type DialectOptions,
  type Ends,
  withDialect,
} from "../dialect.js";
import { toV1Initialize, toV2Initialized } from "../handshake.js";
import { SessionTable } from "../session-table.js";
import { toV1Server, toV1Value } from "../settings.js";
import { ClientSession, toV2Error } from "./session.js";
import { toV2Elicitation, toV2Permission } from "./updates.js";

/**
 * Speaks ACP v2 to `client` for a v1 agent, which talks on the duplex that is returned. The frames
 * of a client that asks for v1 pass untouched.
 */
export function v2Server(client: Duplex, options: DialectOptions = {}): Duplex {
  return withDialect(client, options, (ends) => new ServerDialect(ends));
}

class ServerDialect implements Dialect {
  readonly #ends: Ends;
  readonly #sessions: SessionTable<ClientSession>;
  #isV2 = false;

  constructor(ends: Ends) {
    this.#ends = ends;
    this.#sessions = new SessionTable((id) => new ClientSession(id, ends));
  }

  fromPeer(call: Call): void {
    const { peer, engine } = this.#ends;
    const { method, params = {} } = call;
    const id = stringOf(params.sessionId);
    if (call.kind === "notification") {
      if (method === "session/cancel" && id !== undefined) this.#sessions.get(id).cancelHeld();
      if (method === "$/cancel_request")
        for (const session of this.#sessions.all()) session.cancelHeld(params.requestId ?? null);
      engine.send(call);
    } else if (engine.awaited.has(call.id)) {
      const message = `A request with the id ${call.id} is still open.`;
      peer.fail(call.id, { code: rpcCodes.invalidRequest, message });
    } else if (method === "initialize") this.#initialize(call, params);
    else if (this.#isV2) this.#request(call, params, id);
    else engine.send(call);
  }

  fromEngine(call: Call): void {
    const { method, params = {} } = call;
    const id = stringOf(params.sessionId);
    if (call.kind === "request" && method === "session/request_permission")
      this.#ask({ ...call, params: toV2Permission(params) }, id, toV1Outcome);
    else if (call.kind === "request" && method === "elicitation/create")
      this.#ask({ ...call, params: toV2Elicitation(params) }, id, (result) => result);
    else if (method === "session/update" && id !== undefined)
      this.#sessions.get(id).receive(params);
    else {
      this.#ends.peer.send(call);
      if (method !== "$/cancel_request") return;
      this.#ends.peer.awaited.delete(params.requestId as RpcId);
      for (const session of this.#sessions.all()) session.answered(params.requestId);
    }
  }

  closed(): void {
    for (const session of this.#sessions.all()) session.cancelHeld();
  }

  #initialize(request: RpcRequest, params: JsonObject): void {
    const { peer, engine, passThrough } = this.#ends;
    const requested = params.protocolVersion;
    const supported = this.#isV2 ? [2] : [1, 2];
    if (typeof requested !== "number" || !Number.isInteger(requested)) engine.send(request);
    else if (requested >= 2) {
      this.#isV2 = true;
      engine.relay({ ...request, params: toV1Initialize(params) }, peer, toV2Initialized);
    } else if (supported.includes(requested)) {
      passThrough();
      engine.send(request);
    } else {
      const message = `ACP version ${requested} is not supported. Use ${supported.join(" or ")}.`;
      const data = { requested, supported };
      peer.fail(request.id, { code: acpCodes.unsupportedVersion, message, data });
    }
  }

  #request(request: RpcRequest, params: JsonObject, id: string | undefined): void {
    const { peer, engine } = this.#ends;
    switch (request.method) {
      case "authenticate":
      case "logout":
      case "session/load":
      case "session/set_mode":
        peer.fail(request.id, RpcError.methodNotFound(request.method).toJSON());
        break;
      case "auth/login":
        this.#pass({ ...request, method: "authenticate" });
        break;
      case "auth/logout":
        this.#pass({ ...request, method: "logout" });
        break;
      case "session/new":
      case "session/resume":
      case "session/fork":
        this.#open(request, params);
        break;
      case "session/close":
      case "session/delete":
        if (id !== undefined) this.#sessions.get(id).cancelHeld();
        engine.request(request, (reply) => {
          // v2 has it that a session which is not there has been closed, or deleted.
          if (reply.kind === "error" && reply.error.code !== acpCodes.notFound)
            return peer.send(reply);
          if (id !== undefined) this.#sessions.take(id)?.close();
          peer.answer(request.id, objectOf(reply.kind === "result" ? reply.result : undefined));
        });
        break;
      case "session/prompt":
        if (id === undefined) engine.send(request);
        else this.#sessions.get(id).prompt(request);
        break;
      case "session/set_config_option": {
        const { updates } = this.#sessions.get(id ?? "");
        const { configId, type: _type, value: modeId, ...rest } = params;
        if (configId !== undefined && configId === updates.modeId) {
          const v1 = { ...request, method: "session/set_mode", params: { ...rest, modeId } };
          this.#pass(v1, (result) => ({ ...result, configOptions: updates.setMode(modeId) }));
        } else {
          const v1 = { ...request, params: toV1Value(params) };
          this.#pass(v1, (result) => ({ ...result, configOptions: updates.settings(result) }));
        }
        break;
      }
      default:
        this.#pass(request);
    }
  }

  #pass(request: RpcRequest, translate?: (result: JsonObject) => Json, settled?: () => void): void {
    const { peer, engine } = this.#ends;
    engine.request(request, (reply) => {
      settled?.();
      if (reply.kind === "error")
        peer.fail(request.id, toV2Error(reply.error, request.params?.sessionId));
      else peer.answer(request.id, translate?.(objectOf(reply.result)) ?? reply.result);
    });
  }

  #open(request: RpcRequest, { replayFrom, ...given }: JsonObject): void {
    const isResume = request.method === "session/resume";
    const hasReplayed = isResume && replayFrom != null;
    if (hasReplayed && objectOf(replayFrom).type !== "start") {
      const message = 'Invalid params at replayFrom: only the type "start" is supported';
      this.#ends.peer.fail(request.id, { code: rpcCodes.invalidParams, message });
      return;
    }
    const params = {
      ...given,
      mcpServers: objectsOf(given.mcpServers).map(toV1Server),
      configOptions: given.configOptions && objectsOf(given.configOptions).map(toV1Value),
    };
    const opened = (result: JsonObject) => {
      const session = this.#sessions.open(stringOf(result.sessionId ?? given.sessionId) ?? "");
      const options = session.updates.settings(result);
      if (isResume) session.resumed({ hasReplayed });
      const configOptions = options.length > 0 ? options : undefined;
      return { ...result, modes: undefined, configOptions };
    };
    if (hasReplayed) {
      const { updates } = this.#sessions.get(stringOf(given.sessionId) ?? "");
      this.#pass({ ...request, method: "session/load", params }, opened, updates.beginReplay());
    } else this.#pass({ ...request, params }, opened);
  }

  #ask(request: RpcRequest, id: string | undefined, translate: (result: JsonObject) => Json): void {
    const { peer, engine } = this.#ends;
    const session = id === undefined ? undefined : this.#sessions.get(id);
    session?.asked(request.id);
    peer.request(request, (reply) => {
      session?.answered(request.id);
      if (reply.kind === "error") engine.send(reply);
      else engine.answer(request.id, translate(objectOf(reply.result)));
    });
  }
}

/** An outcome that v1 does not have is no approval. */
function toV1Outcome(result: JsonObject): JsonObject {
  const isSelected = objectOf(result.outcome).outcome === "selected";
  return isSelected ? result : { ...result, outcome: { outcome: "cancelled" } };
}
