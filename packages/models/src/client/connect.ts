import { createHash } from "node:crypto";
import {
  budget,
  type Connection,
  type ConnectionState,
  type ConnectOptions,
  type Context,
  type JsonObject,
  Meter,
  type Model,
  type ModelEvent,
  type ModelRequest,
  ProtoError,
} from "@proto/core";
import type { ModelConfig } from "../config.js";
import { detailsOf } from "../errors.js";
import { objectOf } from "../fields.js";
import { Held } from "../reply-budget.js";
import type { CalledFormat, Dialect, ModelCall, Target } from "./format.js";
import { fitted } from "./history.js";
import { CallIds } from "./ids.js";
import { CallMemory } from "./memory.js";
import { Upstream } from "./upstream.js";

export interface ModelSetup {
  config: ModelConfig & { url: string };
  format: CalledFormat;
  /** Those of the API, such as its key. The config's own `headers` win. */
  headers: Record<string, string | undefined>;
  dialect?: Dialect;
}

/** A request as it is sent. */
export interface Plan extends Pick<ModelCall, "body" | "headers"> {
  /** It is the caller's own body. */
  isOriginal: boolean;
  names?: Map<string, string>;
}

/** The frames that open a reply are held back, so that an error after them can still be retried. */
const maxHeldFrames = 8;
const refusesField =
  /unsupported|not supported|does not support|deprecated|not permitted|unknown|unrecognized/i;

/** Calls a model in one format. An adapter adds what else its API has, by `post`. */
export class ModelClient {
  /** The backend's own name for the model. */
  readonly model: string;
  readonly #config: ModelSetup["config"];
  readonly #format: CalledFormat;
  readonly #headers: ModelSetup["headers"];
  readonly #upstream: Upstream;
  readonly #issuer: string;
  readonly #memory = new CallMemory();
  readonly #meter = new Meter();
  #state: ConnectionState = "idle";

  constructor({ config, format, headers, dialect = {} }: ModelSetup, options: ConnectOptions = {}) {
    const model = config.model ?? options.name;
    if (model === undefined) throw new ProtoError("invalid_config", 'Give the "model" to call.');
    const own = new Set(Object.keys(config.headers ?? {}).map((name) => name.toLowerCase()));
    this.model = model;
    this.#config = config;
    this.#format = { ...format, ids: dialect.ids ?? format.ids };
    this.#headers = Object.fromEntries(Object.entries(headers).filter(([name]) => !own.has(name)));
    this.#upstream = new Upstream(config, format, dialect, options);
    const { origin, pathname } = new URL(this.#upstream.urlOf(format.path));
    this.#issuer = createHash("sha256")
      .update(`${origin}${pathname} ${model}`)
      .digest("hex")
      .slice(0, 12);
  }

  connection(more: Pick<Model, "embed" | "countTokens"> = {}): Connection<Model> {
    const stateNow = () => this.#state;
    return {
      port: {
        ...more,
        generate: (request, context) => this.#meter.stream(this.#generate(request, context)),
        speaks: (format) => this.#speaks(format),
      },
      get state() {
        return stateNow();
      },
      stats: () => this.#meter.stats(),
      close: () => {
        this.#state = "closed";
        return this.#upstream.close();
      },
    };
  }

  plan(request: ModelRequest, context: Context): Plan {
    const { original, isFallback } = request;
    const { name, ids } = this.#format;
    const target: Target = {
      warn: context.warn,
      owns: ({ format, issuer }) =>
        issuer === undefined ? format === name && !isFallback : issuer === this.#issuer,
      recall: (call) => this.#memory.recall(context.caller.id, call),
      ids: new CallIds(ids, (id) => this.#memory.hasIssued(context.caller.id, id)),
    };
    if (original && this.#speaks(original.format)) {
      const body = this.#finished(this.#format.adapt(original.body, target));
      return { body, headers: { ...original.headers }, isOriginal: true };
    }
    const { request: legal, names } = fitted(request, target);
    const body = this.#finished(this.#format.write(legal, context.warn));
    return { body, headers: {}, isOriginal: false, names };
  }

  /** A call whose reply is one body, with retries. */
  post(
    kind: ModelCall["kind"],
    path: string,
    sent: Pick<Plan, "body" | "headers">,
    context: Context,
  ): Promise<JsonObject> {
    return this.#meter.call(async () => {
      for (let tries = 1; ; tries++) {
        try {
          const reply = await this.#send(kind, path, sent, context);
          if (!isStream(reply)) return reply;
          await reply.next().finally(() => reply.return(undefined));
          throw new ProtoError(
            "backend_failed",
            `"${this.#upstream.name}" answered with a stream.`,
          );
        } catch (error) {
          await this.#upstream.beforeRetry(error, tries, context);
        }
      }
    });
  }

  #speaks(format: string): boolean {
    return format === this.#format.name && !this.#config.translate;
  }

  #finished(written: JsonObject): JsonObject {
    const body: JsonObject = { ...written, ...this.#config.body, model: this.model };
    for (const path of this.#config.omit ?? []) remove(body, path);
    const { maxTokens } = this.#config;
    if (maxTokens === undefined) return body;
    for (const key of ["max_tokens", "max_completion_tokens", "max_output_tokens"])
      if (Number(body[key]) > maxTokens) body[key] = maxTokens;
    return body;
  }

  async #send(
    kind: ModelCall["kind"],
    path: string,
    { body, headers }: Pick<Plan, "body" | "headers">,
    context: Context,
  ) {
    const url = this.#upstream.urlOf(path);
    const enter = (state: ConnectionState) => {
      if (this.#state !== "closed") this.#state = state;
    };
    try {
      const reply = await this.#upstream.post(
        { kind, url, body, headers: { ...headers, ...this.#headers } },
        context,
      );
      enter("connected");
      return reply;
    } catch (error) {
      if (ProtoError.from(error).code === "unavailable") enter("failed");
      throw error;
    }
  }

  async *#generate(request: ModelRequest, context: Context): AsyncGenerator<ModelEvent> {
    const plan = this.plan(request, context);
    for (let tries = 1; ; tries++) {
      const record = this.#memory.recorder(context.caller.id, this.#format.ids.legal);
      const reader = this.#format.reader(this.#issuer);
      const counted = new Held(context.caller);
      let recordedBytes = 0;
      const named = (event: ModelEvent) => {
        const name = "id" in event && plan.names?.get(event.name);
        const own = name ? { ...event, name } : event;
        recordedBytes = record(own);
        return own;
      };
      let held: ModelEvent[] | undefined = [];
      try {
        const reply = await this.#send("generate", this.#format.path, plan, context);
        // A stand-in's reasoning has to be marked as its own, so its reply is translated.
        const isRelayed =
          plan.isOriginal && !request.isFallback && isStream(reply) === (plan.body.stream === true);
        let rest: ModelEvent[];
        if (isStream(reply)) {
          for await (const frame of reply) {
            const events = reader.frame(frame.body);
            const bytes = reader.gatheredBytes ?? 0;
            budget().checkSize(bytes, "The model's reply");
            // What is translated is counted where it is put together.
            if (isRelayed) counted.growTo(bytes + recordedBytes);
            // A model that thinks unseen is still alive.
            if (events.length === 0) context.progress({});
            if (held && events.length === 0 && held.length < maxHeldFrames) {
              if (isRelayed) held.push(frame);
              continue;
            }
            const opening = held;
            held = undefined;
            if (opening) yield* opening;
            if (isRelayed) yield frame;
            for (const event of events) yield named(event);
            if (events.at(-1)?.type === "end") return;
          }
          rest = reader.finish();
        } else {
          if (isRelayed) held.push({ type: "frame", body: reply });
          rest = reader.whole(reply);
        }
        if (rest.at(-1)?.type !== "end") {
          const message = `"${this.#upstream.name}" stopped before its reply was finished.`;
          throw new ProtoError(isStream(reply) ? "unavailable" : "backend_failed", message);
        }
        rest = [...(held ?? []), ...rest.map(named)];
        held = undefined;
        return yield* rest;
      } catch (error) {
        if (!held) throw error;
        if (this.#dropsRefused(plan, error, context)) tries--;
        else await this.#upstream.beforeRetry(error, tries, context);
      } finally {
        counted.release();
      }
    }
  }

  /** A caller of another API cannot know which settings this model refuses, and may be unable to leave them out. */
  #dropsRefused({ body, isOriginal }: Plan, thrown: unknown, { warn }: Context): boolean {
    const error = ProtoError.from(thrown);
    if (isOriginal || error.code !== "invalid_request" || !refusesField.test(error.message))
      return false;
    const words = `${detailsOf(error).param} ${error.message}`.split(/\W+/);
    const key = this.#format.optional.find(
      (path) => words.includes(path.replace(/.*\./, "")) && remove(body, path),
    );
    if (key === undefined) return false;
    warn({
      feature: key,
      message: `"${this.#upstream.name}" refuses "${key}", so the call was made again without it. To save that, list it under "omit".`,
    });
    return true;
  }
}

/** Removes `a`, or `a.b`, and says whether it was there. What `body` holds may be shared, and is copied. */
function remove(body: JsonObject, path: string): boolean {
  const [outer = "", inner] = path.split(".");
  if (inner === undefined) return body[outer] !== undefined && delete body[outer];
  const { [inner]: value, ...rest } = objectOf(body[outer]);
  if (value !== undefined) body[outer] = rest;
  return value !== undefined;
}

function isStream<Stream extends AsyncGenerator>(reply: JsonObject | Stream): reply is Stream {
  return Symbol.asyncIterator in reply;
}
