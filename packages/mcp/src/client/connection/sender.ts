import {
  abortable,
  type Context,
  isJsonObject,
  type Json,
  type JsonObject,
  ProtoError,
  type RetryPolicy,
} from "@proto/core";
import { RpcError, type RpcId } from "@proto/wire";
import { afterDispatch, mcpCodes } from "../../errors.js";
import { writeParamHeaders } from "../../headers.js";
import { withMeta } from "../../native.js";
import { at, interactiveMethods, metaKeys, modernMeta, tasksExtension } from "../../wire.js";
import { withTasks } from "../capabilities.js";
import { mcpPeer } from "../requester.js";
import { wasRejectedUnread } from "../transport/http.js";
import type { Transport } from "../transport/transport.js";
import type { Negotiated } from "./handshake.js";
import { isList, type OpenCall } from "./open-calls.js";
import type { ToolNeeds } from "./pages.js";
import { type CallChannel, runLegacyTask, runRounds } from "./rounds.js";
import type { Watchdog } from "./watchdog.js";

/** The limit of a request that is made beside a call, and whose result does not matter. */
const sideRequestMs = 5000;

export interface SenderOptions {
  name: string;
  reconnect?: RetryPolicy;
  transport: Transport;
  negotiated: Negotiated;
  /** What we have declared. */
  capabilities: JsonObject;
  watchdog: Watchdog;
  /** Sets `toolNeeds`. */
  listTools(context: Context): Promise<unknown>;
}

/** Sends a connection's requests in the way that its server's revision and tools want. */
export class Sender {
  /** By the tools' names. Undefined until they are listed, and again when they change. */
  toolNeeds?: Map<string, ToolNeeds>;
  /** Whether a tool may want some of its arguments repeated in headers. */
  readonly mirrorsParams: boolean;
  readonly #options: SenderOptions;
  #logging?: Promise<unknown>;

  constructor(options: SenderOptions) {
    this.#options = options;
    this.mirrorsParams = options.negotiated.isModern && options.transport.hasHeaders;
  }

  /** Does what has to go before a request. */
  async prepare(method: string, call: OpenCall): Promise<void> {
    const { context } = call;
    const { negotiated, transport } = this.#options;
    const { isModern, capabilities } = negotiated;
    if (method === "tools/call" && !this.toolNeeds) {
      const hasLegacyTasks = !isModern && at(capabilities, "tasks", "requests", "tools", "call");
      if (this.mirrorsParams || hasLegacyTasks) await this.#learnToolNeeds(context);
    }
    const wantsLogs = !isList(call) && mcpPeer(context)?.settings?.logLevel;
    if (isModern || !capabilities.logging || !wantsLogs) return;
    // A legacy server has one level for all who share it, so it sends everything, to be filtered.
    this.#logging ??= transport
      .request(
        "logging/setLevel",
        { level: "debug" },
        { signal: AbortSignal.timeout(sideRequestMs) },
      )
      .catch(() => {});
    await abortable(this.#logging, context.signal);
  }

  send(method: string, params: JsonObject, call: OpenCall): Promise<JsonObject> {
    const { isModern } = this.#options.negotiated;
    return isModern ? this.#modern(method, params, call) : this.#legacy(method, params, call);
  }

  /** Only a legacy server takes notifications. */
  notify(method: string, params: JsonObject | undefined): void {
    if (!this.#options.negotiated.isModern) this.#options.transport.notify(method, params);
  }

  async #legacy(method: string, params: JsonObject, call: OpenCall): Promise<JsonObject> {
    const to = this.#channel(call, this.#options.capabilities, undefined);
    const needsTask = method === "tools/call" && this.toolNeeds?.get(`${params.name}`)?.task;
    const result = await (needsTask ? runLegacyTask(params, to) : to.send(method, params));
    // In these revisions it is an object, so `null` is how some SDKs write that there is none.
    if (result.structuredContent === null) delete result.structuredContent;
    return result;
  }

  async #modern(method: string, params: JsonObject, call: OpenCall): Promise<JsonObject> {
    const { context } = call;
    const peer = mcpPeer(context);
    // A legacy session that has set no level leaves the choice to the server.
    const logLevel = peer?.settings?.logLevel ?? (peer?.session && "info");
    const run = (needsTask: boolean) => {
      const declared = this.#options.capabilities;
      const capabilities = needsTask || context.detach ? withTasks(declared) : declared;
      const meta = { ...modernMeta(capabilities), [metaKeys.logLevel]: logLevel };
      return runRounds(method, params, this.#channel(call, capabilities, meta));
    };
    try {
      return await run(false);
    } catch (error) {
      // Both of these refusals come before any work, so the request is safe to repeat.
      if (!(error instanceof RpcError) || method !== "tools/call") throw error;
      const needsTask = at(error.data, "requiredCapabilities", "extensions", tasksExtension);
      if (error.code === mcpCodes.headerMismatch) await this.#learnToolNeeds(context);
      else if (!needsTask) throw error;
      return run(Boolean(needsTask));
    }
  }

  #channel(call: OpenCall, capabilities: JsonObject, meta: JsonObject | undefined): CallChannel {
    const { name, transport, watchdog, reconnect } = this.#options;
    const stamp = (params: JsonObject) => (meta ? withMeta(params, meta) : params);
    let hasReply = false;
    return {
      name,
      call,
      capabilities,
      reconnect: transport.hasHeaders ? reconnect : undefined,
      send: async (method, params) => {
        const needs = method === "tools/call" ? this.toolNeeds?.get(`${params.name}`) : undefined;
        const headers = needs && writeParamHeaders(needs.headers, params.arguments);
        // The reply that makes a task is not the end of the work.
        const isWholeWork = interactiveMethods.has(method) && !params.task;
        const onId = isWholeWork ? (id: RpcId) => (call.requestId = id) : undefined;
        const options = { signal: call.context.signal, origin: call, headers, onId };
        watchdog.sent();
        let result: Json;
        try {
          result = await transport.request(method, stamp(params), options);
        } catch (error) {
          // However a later round or a poll fails, the server has taken the call.
          throw hasReply ? afterDispatch(error) : error;
        } finally {
          if (!options.signal.aborted) watchdog.heard();
        }
        hasReply = true;
        if (isJsonObject(result)) return result;
        throw new ProtoError("backend_failed", `The result of "${name}" is no object.`);
      },
      tell(method, params) {
        const signal = AbortSignal.timeout(sideRequestMs);
        transport.request(method, stamp(params), { signal }).catch(() => {});
      },
    };
  }

  /** A server that cannot list its tools may still run one, unless it wants us to wait. */
  async #learnToolNeeds(context: Context): Promise<void> {
    await this.#options.listTools({ ...context, warn() {} }).catch((error) => {
      const mustWait = ProtoError.from(error).retryAfterMs !== undefined;
      if (mustWait || wasRejectedUnread(error) || context.signal.aborted) throw error;
    });
  }
}
