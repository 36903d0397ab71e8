import {
  type AgentEvent,
  type Answer,
  createMessage,
  type Following,
  hasCode,
  type Json,
  type Message,
  type RemoteTask,
} from "@proto/core";
import { looksLikeOutage } from "@proto/core/internal";
import { reconnectPolicy, stableId, validate } from "@proto/wire";
import * as z from "zod";
import { inputTitle } from "../specs.js";
import { json, runSchema } from "../wire.js";
import { createRun, type RunIds, runsPath, type Turn } from "./create.js";
import type { RemoteAgent } from "./discovery.js";
import { readInterrupt } from "./question.js";
import { OutputReader } from "./reader.js";
import { type Stop, type Watched, watch } from "./watch.js";

/** It is stored, so a later release must still read every field. */
const handleSchema = z.object({
  run: z.string(),
  thread: z.string().optional(),
  /** Tells the interrupt that was put to the caller from any later one, which its answer must not settle. */
  asked: z.string().optional(),
});

/** One turn of a run on the server, for `followRemote`. */
export class RemoteRun {
  readonly #turn: Turn;
  #ids: RunIds = { run: "" };
  #agent?: RemoteAgent;
  #watched?: Watched;
  /** Set for a run that this turn created, until its handle has been given. */
  #isNew = false;
  #isAsking = false;
  /** An answer that came while no process followed the run. */
  #stored?: { asked?: string; answer: Answer };

  constructor(turn: Turn) {
    this.#turn = turn;
  }

  create(message: Message): RemoteTask {
    const { api, discovery, context } = this.#turn;
    return this.#task(async (signal) => {
      this.#agent = await discovery.find(api, context);
      this.#ids = await createRun(this.#turn, this.#agent, message, signal).catch((error) => {
        if (hasCode(error, "not_found")) discovery.forget();
        throw error;
      });
      this.#isNew = true;
    });
  }

  rejoin(handle: Json, answer: Answer | undefined): RemoteTask {
    const { asked, ...ids } = validate(handleSchema, handle, "handle");
    this.#ids = ids;
    this.#stored = answer && { asked, answer };
    return this.#task();
  }

  get #path(): string {
    return `${runsPath(this.#ids.thread)}/${encodeURIComponent(this.#ids.run)}`;
  }

  #task(start?: RemoteTask["start"]): RemoteTask {
    const { api, config } = this.#turn;
    return {
      name: api.name,
      reconnect: reconnectPolicy(config),
      start,
      follow: (following) => this.#follow(following),
      // A caller that cannot be asked is no outage of the server.
      isOutage: (error) => !this.#isAsking && looksLikeOutage(error),
      cancel: (signal) => api.post(`${this.#path}/cancel`, undefined, json, signal),
    };
  }

  async *#follow(following: Following): AsyncGenerator<AgentEvent> {
    const { api, discovery, context } = this.#turn;
    if (!this.#isNew) {
      // A proxy may cut a long wait or a quiet stream. That is no outage while the server answers.
      const { status } = await following.request((signal) =>
        api.get(this.#path, runSchema, signal),
      );
      if (status === "pending") following.reached();
    }
    this.#agent ??= await discovery.find(api, context);
    this.#watched ??= this.#watch(this.#agent);
    if (this.#isNew) {
      this.#isNew = false;
      yield { type: "handle", handle: this.#ids };
      if (context.conversation) yield { type: "conversation", state: { thread: this.#ids.thread } };
    }
    for (;;) {
      const stop = yield* watch(this.#watched, following);
      if (stop.output.type === "interrupt")
        yield* this.#ask(stop.output.interrupt, stop, this.#agent, following);
      else return yield* this.#watched.reader.finish(stop.output, stop.status);
    }
  }

  #watch({ specs }: RemoteAgent): Watched {
    const { api, config, context } = this.#turn;
    const { values, custom } = specs.capabilities.streaming ?? {};
    const isOurs = specs.input.title === inputTitle;
    const isResumed = !this.#isNew;
    return {
      api,
      path: this.#path,
      reader: new OutputReader({
        field: config.outputField,
        warn: context.warn,
        isOurs,
        isResumed,
      }),
      canStream: Boolean(values || custom),
      isOurs,
      lastId: isOurs && !isResumed ? "0" : undefined,
    };
  }

  /** Puts an interrupt to the caller, and resumes the run with the answer. */
  async *#ask(
    interrupt: Json,
    { updatedAt }: Stop,
    { specs }: RemoteAgent,
    following: Following,
  ): AsyncGenerator<AgentEvent> {
    const { api, context } = this.#turn;
    const { question, resume } = readInterrupt(interrupt, specs);
    const asked = question.id ?? stableId(interrupt, updatedAt);
    yield { type: "handle", handle: { ...this.#ids, asked } };
    this.#isAsking = true;
    const answer =
      this.#stored?.asked === asked ? this.#stored.answer : await context.ask(question);
    this.#isAsking = false;
    this.#stored = undefined;
    if (answer.message?.parts.some(({ type }) => type === "file"))
      context.warn({ feature: "file", message: "The answer to an interrupt holds no files." });
    const payload = resume(answer);
    if (payload === undefined) {
      following.cancel();
      const text = "The question was declined, so the run was cancelled.";
      const message = createMessage(text, { direction: "response" });
      return yield { type: "end", outcome: "cancelled", message };
    }

    let tries = 0;
    await following.retry(async (signal) => {
      // An answer without a question's id would settle the next interrupt, if an earlier try arrived.
      if (tries++ > 0 && question.id === undefined) {
        const run = await api.get(this.#path, runSchema, signal);
        if (run.status !== "interrupted" || !updatedAt || run.updated_at !== updatedAt) return;
      }
      await api.post(this.#path, payload, json, signal).catch((error) => {
        // Our own server may have closed the question meanwhile, and its run shows what came of that.
        if (question.id === undefined || !hasCode(error, "conflict")) throw error;
      });
    });
    yield { type: "handle", handle: this.#ids };
  }
}
