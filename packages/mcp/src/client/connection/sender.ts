import { abortable, type Context, isJsonObject, type JsonObject, ProtoError } from "@proto/core";
import { RpcError } from "@proto/wire";
import { mcpCodes } from "../../errors.js";
import { withMeta } from "../../native.js";
import { writeParamHeaders } from "../../param-headers.js";
import { at, metaKeys, modern, tasksExtension } from "../../wire.js";
import { withTasks } from "../capabilities.js";
import { wasTurnedAway } from "../transport/http.js";
import type { OpenCall, Transport } from "../transport/transport.js";
import { mcpPeer } from "./answer.js";
import { type Agreement, modernMeta } from "./handshake.js";
import type { Manner } from "./pages.js";
import { type Conversation, runLegacyTask, runRounds } from "./rounds.js";
import type { Watchdog } from "./watchdog.js";

const asideMs = 5000;

export interface SenderOptions {
  name: string;
  transport: Transport;
  agreement: Agreement;
  /** What we have declared. */
  capabilities: JsonObject;
  watchdog: Watchdog;
  /** Sets `manners`. */
  listTools(context: Context): Promise<unknown>;
}

/** Sends a link's requests in the way that its server's revision and tools want. */
export class Sender {
  /** Of the tools as they were last listed, if they have been since they last changed. */
  manners?: Map<string, Manner>;
  readonly #options: SenderOptions;
  readonly #isLegacy: boolean;
  #logging?: Promise<unknown>;

  constructor(options: SenderOptions) {
    this.#options = options;
    this.#isLegacy = options.agreement.revision < modern;
  }

  /** Does what has to go before a request. */
  async prepare(method: string, { context, isLook }: OpenCall): Promise<void> {
    if (method === "tools/call" && !this.manners && this.#hasManners()) {
      await this.#learnManners(context);
    }
    if (this.#isLegacy && !isLook && mcpPeer(context)?.settings?.logLevel) {
      await this.#askForLogs(context);
    }
  }

  send(method: string, params: JsonObject, call: OpenCall): Promise<JsonObject> {
    return this.#isLegacy ? this.#legacy(method, params, call) : this.#modern(method, params, call);
  }

  async #legacy(method: string, params: JsonObject, call: OpenCall): Promise<JsonObject> {
    const to = this.#conversation(call, this.#options.capabilities, undefined);
    const needsTask = method === "tools/call" && this.manners?.get(`${params.name}`)?.needsTask;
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
    const run = (capabilities: JsonObject) => {
      const meta = { ...modernMeta(capabilities), [metaKeys.logLevel]: logLevel };
      return runRounds(method, params, this.#conversation(call, capabilities, meta));
    };
    const { capabilities } = this.#options;
    try {
      return await run(context.detach ? withTasks(capabilities) : capabilities);
    } catch (error) {
      // Both of these refusals come before any work, so the request is safe to repeat.
      if (!(error instanceof RpcError) || method !== "tools/call") throw error;
      const needsTask = at(error.data, "requiredCapabilities", "extensions", tasksExtension);
      if (error.code === mcpCodes.headerMismatch) await this.#learnManners(context);
      else if (!needsTask) throw error;
      return run(needsTask || context.detach ? withTasks(capabilities) : capabilities);
    }
  }

  #conversation(
    call: OpenCall,
    capabilities: JsonObject,
    meta: JsonObject | undefined,
  ): Conversation {
    const { name, transport, watchdog } = this.#options;
    const stamp = (params: JsonObject) => (meta ? withMeta(params, meta) : params);
    return {
      name,
      call,
      capabilities,
      send: async (method, params) => {
        const manner = method === "tools/call" ? this.manners?.get(`${params.name}`) : undefined;
        const headers = manner && writeParamHeaders(manner.headers, params.arguments);
        const options = { signal: call.context.signal, origin: call, headers };
        watchdog.sent();
        const result = await transport.request(method, stamp(params), options).finally(() => {
          if (!options.signal.aborted) watchdog.heard();
        });
        if (isJsonObject(result)) return result;
        throw new ProtoError("backend_failed", `The result of "${name}" is no object.`);
      },
      tell(method, params) {
        const signal = AbortSignal.timeout(asideMs);
        transport.request(method, stamp(params), { signal }).catch(() => {});
      },
    };
  }

  /** Whether a tool's definition can bear on how it is called. */
  #hasManners(): boolean {
    const { revision, capabilities } = this.#options.agreement;
    if (revision >= modern) return this.#options.transport.hasHeaders;
    return at(capabilities, "tasks", "requests", "tools", "call") !== undefined;
  }

  /** A server that cannot list its tools may still run one. */
  async #learnManners(context: Context): Promise<void> {
    await this.#options.listTools({ ...context, warn() {} }).catch((error) => {
      if (wasTurnedAway(error) || context.signal.aborted) throw error;
    });
  }

  /** A legacy server has one level for all who share it, so it sends everything, to be filtered. */
  #askForLogs({ signal }: Context): Promise<unknown> | undefined {
    if (!this.#options.agreement.capabilities.logging) return undefined;
    this.#logging ??= this.#options.transport
      .request("logging/setLevel", { level: "debug" }, { signal: AbortSignal.timeout(asideMs) })
      .catch(() => {});
    return abortable(this.#logging, signal);
  }
}
