import { type Duplex, isJsonObject, type JsonObject } from "@proto/core";
import { objectOf, objectsOf, stringOf } from "@proto/core/internal";
import type { RpcRequest } from "@proto/wire";
import { rpcCodes } from "@proto/wire/internal";
import { acpCodes } from "../../errors.js";
import {
  type Call,
  type Dialect,
  type DialectOptions,
  type Ends,
  withDialect,
} from "../dialect.js";
import { toV1Initialized, toV2Initialize } from "../handshake.js";
import { SessionTable } from "../session-table.js";
import { toV1Commands, toV2Server, toV2Value } from "../settings.js";
import { toV1Permission } from "./permission.js";
import { AgentSession } from "./session.js";

/**
 * Speaks ACP v2 to `agent` for a v1 client, which talks on the duplex that is returned. With an
 * agent that has only v1, frames pass untouched.
 */
export function v2Client(agent: Duplex, options: DialectOptions = {}): Duplex {
  return withDialect(agent, options, (ends) => new ClientDialect(ends));
}

class ClientDialect implements Dialect {
  readonly #ends: Ends;
  readonly #sessions: SessionTable<AgentSession>;
  #client: JsonObject = {};
  #mcpTransports: JsonObject = {};

  constructor(ends: Ends) {
    this.#ends = ends;
    this.#sessions = new SessionTable((id) => new AgentSession(id, ends, this.#client));
  }

  fromPeer(call: Call): void {
    const { method, params = {} } = call;
    const id = stringOf(params.sessionId);
    if (id !== undefined && method === "session/update" && isJsonObject(params.update))
      this.#sessions.get(id).receive(params);
    else if (id !== undefined && method === "session/request_permission") {
      const { tools } = this.#sessions.get(id).updates;
      this.#ends.engine.send({ ...call, params: toV1Permission(params, tools) });
    } else this.#ends.engine.send(call);
  }

  fromEngine(call: Call): void {
    const { method, params = {} } = call;
    const id = stringOf(params.sessionId) ?? "";
    if (call.kind === "request") this.#request(call, params, id);
    else if (method === "session/cancel") this.#sessions.get(id).cancel(params);
    else {
      // In v2 a prompt is answered at once, so it is the session's work that has to be cancelled.
      const isCancel = method === "$/cancel_request";
      const busy = isCancel && this.#sessions.all().find((one) => one.hasTurn(params.requestId));
      if (busy) busy.cancel();
      else this.#ends.peer.send(call);
    }
  }

  #request(request: RpcRequest, params: JsonObject, id: string): void {
    const { peer, engine } = this.#ends;
    switch (request.method) {
      case "initialize":
        this.#initialize(request, params);
        break;
      case "authenticate":
        peer.send({ ...request, method: "auth/login" });
        break;
      case "logout":
        peer.send({ ...request, method: "auth/logout" });
        break;
      case "session/load":
        this.#sessions.get(id).beginReplay();
        this.#open(
          { ...request, method: "session/resume" },
          { ...params, replayFrom: { type: "start" } },
        );
        break;
      case "session/new":
      case "session/resume":
      case "session/fork":
        this.#open(request, params);
        break;
      case "session/close":
      case "session/delete":
        peer.request(request, (reply) => {
          this.#sessions.take(id)?.close();
          engine.send(reply);
        });
        break;
      case "session/prompt":
        this.#sessions.open(id).prompt(request);
        break;
      case "session/set_mode":
      case "session/set_config_option":
        this.#configure(request, params, this.#sessions.get(id));
        break;
      default:
        peer.send(request);
    }
  }

  #initialize(request: RpcRequest, params: JsonObject): void {
    const { peer, engine, passThrough } = this.#ends;
    this.#client = objectOf(params.clientCapabilities);
    peer.request({ ...request, params: toV2Initialize(params) }, (first) => {
      const result = objectOf(first.kind === "result" ? first.result : undefined);
      // Some v1 agents repeat whichever version they are asked for.
      if (result.protocolVersion === 2 && (result.info || !result.agentCapabilities)) {
        this.#mcpTransports = objectOf(objectOf(objectOf(result.capabilities).session).mcp);
        engine.answer(request.id, toV1Initialized(result));
        return;
      }
      // The official SDK's router makes a v1 agent's view of us from the v2 fields alone, which
      // have no files or terminals. So we say it again, and keep the first answer if that is refused.
      peer.request(request, (second) => {
        passThrough();
        const isRefusal =
          first.kind === "error" && first.error.code === acpCodes.unsupportedVersion;
        const reply = second.kind === "error" && !isRefusal ? first : second;
        const answer = objectOf(reply.kind === "result" ? reply.result : undefined);
        if (answer.protocolVersion !== 2) engine.send(reply);
        else engine.answer(request.id, { ...answer, protocolVersion: 1 });
      });
    });
  }

  #open(request: RpcRequest, given: JsonObject): void {
    const { peer, engine, logger } = this.#ends;
    const mcpServers = objectsOf(given.mcpServers)
      .map(toV2Server)
      .filter(({ type, name }) => {
        const isTaken = this.#mcpTransports[stringOf(type) ?? ""] != null;
        if (!isTaken)
          logger.warn({ name }, `Left out an MCP server: the agent takes none by ${type}.`);
        return isTaken;
      });
    const configOptions = given.configOptions && objectsOf(given.configOptions).map(toV2Value);
    peer.request({ ...request, params: { ...given, mcpServers, configOptions } }, (reply) => {
      const result = objectOf(reply.kind === "result" ? reply.result : undefined);
      const id = stringOf(result.sessionId ?? given.sessionId);
      if (reply.kind === "error" || id === undefined) return engine.send(reply);
      const { availableCommands: commands, ...rest } = result;
      const session = this.#sessions.open(id);
      engine.answer(request.id, { ...rest, ...session.updates.settings(rest.configOptions) });
      const availableCommands = toV1Commands(commands);
      if (availableCommands.length > 0)
        session.send([{ sessionUpdate: "available_commands_update", availableCommands }]);
    });
  }

  #configure(request: RpcRequest, { modeId, ...given }: JsonObject, session: AgentSession): void {
    const { peer, engine } = this.#ends;
    const { updates } = session;
    const isMode = request.method === "session/set_mode";
    if (isMode && !updates.modeOption) {
      engine.fail(request.id, {
        code: rpcCodes.invalidParams,
        message: "The session has no modes.",
      });
      return;
    }
    const setting = isMode ? { ...given, configId: updates.modeOption?.id, value: modeId } : given;
    const v2 = { ...request, method: "session/set_config_option", params: toV2Value(setting) };
    // The client is told of the change in the form that it did not use, too.
    peer.relay(v2, engine, (result) => {
      const before = updates.modeOption?.currentValue;
      const { configOptions = [] } = updates.settings(result.configOptions);
      const changed = { sessionUpdate: "config_option_update", configOptions };
      session.send(isMode ? [changed] : updates.modeChange(before));
      return { ...result, configOptions: isMode ? undefined : configOptions };
    });
  }
}
