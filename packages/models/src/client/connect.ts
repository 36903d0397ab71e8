import { createHash } from "node:crypto";
import {
  type Connection,
  type ConnectOptions,
  type Context,
  createConnection,
  type JsonObject,
  type Model,
  type ModelEvent,
  type ModelRequest,
  ProtoError,
} from "@proto/core";
import { budget, objectOf } from "@proto/core/internal";
import type { ModelConfig } from "../config.js";
import { detailsOf } from "../errors.js";
import { ReplyBudget } from "../reply-budget.js";
import type { CalledFormat, Dialect, ModelCall, Target } from "./format.js";
import { fitRequest } from "./history.js";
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
export interface Plan {
  body: JsonObject;
  headers?: ModelCall["headers"];
  /** It is the caller's own body. */
  isOriginal: boolean;
  /** The caller's name for each tool whose name had to be changed. */
  names?: Map<string, string>;
}

export type Post = Pick<Plan, "body" | "headers"> & { kind: ModelCall["kind"]; path: string };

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
    return createConnection<Model>({
      name: this.#upstream.name,
      port: {
        ...more,
        generate: (request, context) => this.#generate(request, context),
        speaks: (format) => this.#speaks(format),
      },
      close: (reason) => this.#upstream.close(reason),
    });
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
      const body = this.#withSettings(this.#format.adapt(original.body, target));
      return { body, headers: original.headers, isOriginal: true };
    }
    const { request: legal, names } = fitRequest(request, target);
    const body = this.#withSettings(this.#format.write(legal, context.warn));
    return { body, isOriginal: false, names };
  }

  /** A call whose reply is one body, with retries. */
  async post(call: Post, context: Context): Promise<JsonObject> {
    const backoff = this.#upstream.backoff();
    for (;;) {
      try {
        const reply = await this.#send(call, context);
        if (!isStream(reply)) return reply;
        await reply.next().finally(() => reply.return(undefined));
        throw new ProtoError("backend_failed", `"${this.#upstream.name}" answered with a stream.`);
      } catch (error) {
        await this.#upstream.beforeRetry(error, backoff, context);
      }
    }
  }

  #speaks(format: string): boolean {
    return format === this.#format.name && !this.#config.translate;
  }

  #withSettings(written: JsonObject): JsonObject {
    const body: JsonObject = { ...written, ...this.#config.body, model: this.model };
    for (const path of this.#config.omit ?? []) remove(body, path);
    const { maxTokens } = this.#config;
    if (maxTokens === undefined) return body;
    for (const key of ["max_tokens", "max_completion_tokens", "max_output_tokens"])
      if (Number(body[key]) > maxTokens) body[key] = maxTokens;
    return body;
  }

  #send({ kind, path, body, headers }: Post, context: Context) {
    const url = this.#upstream.urlOf(path);
    return this.#upstream.post(
      { kind, url, body, headers: { ...headers, ...this.#headers } },
      context,
    );
  }

  async *#generate(request: ModelRequest, context: Context): AsyncGenerator<ModelEvent> {
    const plan = this.plan(request, context);
    const backoff = this.#upstream.backoff();
    for (;;) {
      const record = this.#memory.recorder(context.caller.id, this.#format.ids.legal);
      const reader = this.#format.reader(this.#issuer);
      const counted = new ReplyBudget(context.caller);
      let recordedBytes = 0;
      const named = (event: ModelEvent) => {
        const name = "id" in event && plan.names?.get(event.name);
        const own = name ? { ...event, name } : event;
        recordedBytes = record(own);
        return own;
      };
      let held: ModelEvent[] | undefined = [];
      try {
        const reply = await this.#send(
          { kind: "generate", path: this.#format.path, ...plan },
          context,
        );
        // A fallback's reasoning has to name its issuer, so its reply is translated.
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
            // A model that thinks without showing it must not be taken for a silent one.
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
          rest = reader.finish?.() ?? [];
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
        if (!this.#dropsRefused(plan, error, context))
          await this.#upstream.beforeRetry(error, backoff, context);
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
