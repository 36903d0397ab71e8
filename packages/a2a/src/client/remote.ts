import { type Json, type JsonObject, type Limits, ProtoError } from "@proto/core";
import { objectOf } from "@proto/core/internal";
import { type HttpCall, type HttpReply, validate } from "@proto/wire";
import { type Dialect, extensionsHeader, type Operation } from "../dialects/dialect.js";
import type { Warn } from "../to-wire.js";
import {
  type Card,
  type Frame,
  frameSchema,
  type Method,
  type SendRequest,
  type StreamingMethod,
  taskSchema,
  type WireTask,
} from "../wire.js";

export interface AgentCall extends HttpCall {
  /** Headers about the caller. Only the configured origin gets them, whatever a card names. */
  forwarded?: Record<string, string>;
}

/** HTTP as one backend's connection does it. */
export interface Http {
  /** The backend's name, for messages. */
  name: string;
  limits: Limits;
  request(url: URL, call: AgentCall): Promise<HttpReply>;
}

export interface CallOptions extends Pick<AgentCall, "headers" | "forwarded" | "signal"> {
  extensions?: string[];
  warn?: Warn;
}

export interface Request extends CallOptions {
  method: Method;
  operation: Operation;
  /** As 1.0 has them. */
  params: JsonObject;
}

/** A binding. It gives results as its dialect writes them. */
export interface Transport {
  dialect: Dialect;
  call(request: Request): Promise<Json>;
  stream(request: Request): AsyncGenerator<Json>;
}

/** A remote agent's operations on the 1.0 data model, whichever binding and version reach it. */
export class Remote {
  readonly name: string;
  readonly card: Card;
  readonly canStream: boolean;
  readonly #transport: Transport;
  readonly #tenant?: string;

  constructor(transport: Transport, agent: { name: string; card: Card; tenant?: string }) {
    this.name = agent.name;
    this.card = agent.card;
    this.canStream = agent.card.capabilities.streaming === true;
    this.#transport = transport;
    this.#tenant = transport.dialect.version === "1.0" ? agent.tenant : undefined;
  }

  async request(method: Method, params: JsonObject, options: CallOptions): Promise<JsonObject> {
    const request = this.#prepare(method, params, options);
    return objectOf(request.operation.result.read(await this.#transport.call(request)));
  }

  async *stream(
    method: StreamingMethod,
    params: JsonObject,
    options: CallOptions,
  ): AsyncGenerator<Frame> {
    const request = this.#prepare(method, params, options);
    for await (const event of this.#transport.stream(request))
      yield this.#frameOf(request.operation.result.read(event));
  }

  /** The events of a stream, or from an agent that has none, its one reply. */
  async *send(request: SendRequest, options: CallOptions): AsyncGenerator<Frame> {
    if (this.canStream) yield* this.stream("SendStreamingMessage", request, options);
    else yield this.#frameOf(await this.request("SendMessage", request, options));
  }

  async getTask(id: string, options: CallOptions): Promise<WireTask> {
    const task = await this.request("GetTask", { id }, options);
    return validate(taskSchema, task, `reply from "${this.name}"`, "backend_failed");
  }

  #frameOf(event: Json | undefined): Frame {
    return validate(frameSchema, event, `reply from "${this.name}"`, "backend_failed");
  }

  #prepare(method: Method, params: JsonObject, options: CallOptions): Request {
    const { version, operations } = this.#transport.dialect;
    const operation = operations[method];
    if (!operation) {
      const message = `"${this.name}" speaks A2A ${version}, which has no ${method}.`;
      throw new ProtoError("unsupported", message);
    }
    const headers = {
      ...options.headers,
      "a2a-version": version,
      [extensionsHeader(version)]: options.extensions?.join(",") || undefined,
    };
    // Agents of 0.3 differ on whether a send waits unless it is told to, so it is always told.
    const defaults = version === "0.3" && params.message ? { configuration: {} } : {};
    const whole = { ...defaults, ...params, tenant: this.#tenant };
    return { ...options, method, operation, headers, params: whole };
  }
}
