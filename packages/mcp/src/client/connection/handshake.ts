import {
  abortable,
  hasCode,
  type Json,
  type JsonObject,
  ProtoError,
  type ToolsetDescription,
  withTimeLimit,
} from "@proto/core";
import { RpcError, validate } from "@proto/wire";
import { withoutEffect } from "../../errors.js";
import { fromWireServer } from "../../from-wire.js";
import * as wire from "../../wire.js";
import { wasRejectedUnread } from "../transport/http.js";
import type { Inbound, OpenTransport, Transport, Transports } from "../transport/transport.js";

/** Long enough for `npx` to download a server. */
const handshakeMs = 60_000;
/**
 * How long `server/discover` may go unanswered. Some legacy servers never answer a method that they
 * do not know. Over HTTP they refuse it, and silence is far more often a modern server that is cold.
 */
const discoverMs = { stream: 2000, http: 20_000 };
/** Many servers still name it, and its tools are those of 2025-03-26 with fewer fields. */
const oldestRevision = "2024-11-05";

export interface Negotiated {
  isModern: boolean;
  /** What the server declared. */
  capabilities: JsonObject;
  server: ToolsetDescription;
}

/** Opens a transport and finds the server's revision: modern if it answers `server/discover`. */
export class Handshake {
  /** It is replaced if the server turns out to need another. */
  transport: Transport;
  readonly done: Promise<Negotiated>;
  readonly #name: string;
  readonly #capabilities: JsonObject;
  readonly #inbound: Inbound;
  readonly #stop = new AbortController();
  #isDone = false;
  #endedEarly?: ProtoError;

  /** `inbound` hears of a closing only once the handshake is done. */
  constructor(transports: Transports, name: string, capabilities: JsonObject, inbound: Inbound) {
    this.#name = name;
    this.#capabilities = capabilities;
    this.#inbound = inbound;
    this.transport = this.#open(transports.open);
    this.done = this.#run(transports);
  }

  close(): Promise<void> {
    this.#stop.abort(new ProtoError("shutdown", "The connection was closed."));
    return this.transport.close();
  }

  #open(open: OpenTransport): Transport {
    this.#endedEarly = undefined;
    const transport = open({
      ...this.#inbound,
      closed: (reason) => {
        if (this.transport !== transport) return;
        if (this.#isDone) this.#inbound.closed(reason);
        else this.#endedEarly = reason;
      },
    });
    return transport;
  }

  async #run({ open, fallback }: Transports): Promise<Negotiated> {
    const name = this.#name;
    const timer = setTimeout(() => {
      const message = `"${name}" did not shake hands within ${handshakeMs / 1000} s.`;
      this.#stop.abort(new ProtoError("unavailable", message));
    }, handshakeMs).unref();
    try {
      const negotiated = await this.#negotiate().catch(async (error) => {
        // Some legacy servers exit when their first message is not `initialize`.
        const next = wasRejectedUnread(error) ? fallback : this.#endedEarly && open;
        if (!next) throw error;
        await this.transport.close();
        this.#stop.signal.throwIfAborted();
        this.transport = this.#open(next);
        return this.#initialize().catch((second) => {
          throw next === fallback && hasCode(second, "backend_failed") ? error : second;
        });
      });
      if (this.#endedEarly) throw this.#endedEarly;
      this.#isDone = true;
      return negotiated;
    } catch (error) {
      if (!(error instanceof RpcError)) throw withoutEffect(error);
      throw new ProtoError("backend_failed", `"${name}" refused the handshake: ${error.message}`);
    } finally {
      clearTimeout(timer);
    }
  }

  async #negotiate(): Promise<Negotiated> {
    let failure: ProtoError | undefined;
    const probe = this.#discover().catch((error) => {
      failure = ProtoError.from(error);
    });
    const within = (timeoutMs: number) =>
      withTimeLimit({ what: "Discovery", timeoutMs }, (limit) => abortable(probe, limit)).catch(
        () => {},
      );
    const discovered = await within(
      this.transport.hasHeaders ? discoverMs.http : discoverMs.stream,
    );
    if (discovered) return discovered;
    // A server that wants us to come back later has said nothing of its revision.
    if (failure?.code === "rate_limited" || failure?.retryAfterMs !== undefined) throw failure;
    try {
      return await this.#initialize();
    } catch (error) {
      // Silence may have been a modern server that was slow to start.
      const late = await within(discoverMs.stream);
      if (late) return late;
      throw failure?.code === "unauthenticated" ? failure : error;
    }
  }

  async #discover(): Promise<Negotiated | undefined> {
    const params = { _meta: wire.modernMeta(this.#capabilities) };
    const ask = () =>
      this.transport.request("server/discover", params, { signal: this.#stop.signal });
    const reply = await ask().catch((error) => {
      // A refusal names the revisions to try, and one node of several may be behind the others.
      const supported = error instanceof RpcError && wire.at(error.data, "supported");
      if (Array.isArray(supported) && supported.includes(wire.modern)) return ask();
      throw error;
    });
    const result = wire.discoverResult.parse(reply);
    if (!result.supportedVersions.includes(wire.modern)) return undefined;
    return this.#negotiated(true, result._meta?.[wire.metaKeys.serverInfo], result);
  }

  async #initialize(): Promise<Negotiated> {
    const name = this.#name;
    const { signal } = this.#stop;
    const capabilities = this.#capabilities;
    const params = { protocolVersion: wire.legacy, capabilities, clientInfo: wire.implementation };
    const reply = await this.transport.request("initialize", params, { signal });
    const result = validate(
      wire.initializeResult,
      reply,
      `handshake of "${name}"`,
      "backend_failed",
    );
    const revision = result.protocolVersion;
    if (!wire.legacyRevisions.includes(revision) && revision !== oldestRevision) {
      throw new ProtoError("backend_failed", `"${name}" speaks MCP ${revision}, which we do not.`);
    }
    await this.transport.initialized(revision, signal);
    return this.#negotiated(false, result.serverInfo, result);
  }

  #negotiated(
    isModern: boolean,
    info: Json | undefined,
    { capabilities = {}, instructions }: { capabilities?: JsonObject; instructions?: string },
  ): Negotiated {
    const server = fromWireServer(info, instructions, capabilities, this.#name);
    return { isModern, capabilities, server };
  }
}
