import { setTimeout as sleep } from "node:timers/promises";
import {
  type AgentEvent,
  type Answer,
  abortable,
  Channel,
  type Context,
  type Ending,
  isJsonObject,
  type Json,
  type OutputEvent,
  onAbort,
  ProtoError,
} from "@proto/core";
import * as z from "zod";
import { failedRun, isRefusal, isUnavailable, read } from "../errors.js";
import { fromAgentEvent, textIn, toEnding, toolEnd } from "../from-wire.js";
import type { Prompt } from "../to-wire.js";
import * as wire from "../wire.js";
import { Approvals } from "./approvals.js";
import type { Client } from "./gateway.js";
import { Reply } from "./reply.js";
import { survey } from "./run-status.js";
import type { Link } from "./socket.js";

/** This is stored, so later releases have to read it. */
export const handleSchema = z.object({
  sessionKey: z.string(),
  runId: z.string(),
  shown: z.object({ length: z.int(), digest: z.string() }).optional(),
  /** The id of the approval that the open question is about. */
  approval: z.string().optional(),
});
type Handle = z.infer<typeof handleSchema>;

type Input = { event: string; payload: Json | undefined; surveys: number } | "answered" | "survey";
type Steps<Result> = AsyncGenerator<AgentEvent, Result>;

const firstSurveyMs = 250;
const longestSurveyMs = 30_000;
/** A link that keeps breaking under one run, with no sign of that run between, is given up. */
const maxFutileLinks = 8;
/** How long a cancel waits for the gateway to hear of it. The attempt goes on afterwards. */
const abortMs = 2000;

/** One turn of a session, followed over as many links as it takes. */
export class Run {
  readonly #client: Client;
  readonly #context: Context;
  readonly #ids: { sessionKey: string; runId: string };
  readonly #reply: Reply;
  readonly #approvals: Approvals;
  readonly #endedTools = new Set<string>();
  #inputs = new Channel<Input>();
  /** The message, until the gateway is known to have it. */
  #unsent?: Prompt;
  #sending?: Promise<unknown>;
  #futileLinks = 0;

  constructor(client: Client, { sessionKey, runId, shown }: Handle, context: Context) {
    this.#client = client;
    this.#context = context;
    this.#ids = { sessionKey, runId };
    this.#reply = new Reply(shown);
    this.#approvals = new Approvals(runId, context, () => this.#inputs.push("answered"));
  }

  async *start(link: Link, prompt: Prompt): Steps<void> {
    this.#unsent = prompt;
    yield this.#handle();
    yield* this.#drive(link);
  }

  resume(approval: string | undefined, answer: Answer | undefined): Steps<void> {
    if (approval && answer) this.#approvals.restore(approval, answer);
    return this.#drive();
  }

  async *#drive(first?: Link): Steps<void> {
    const { signal } = this.#context;
    let ending: Ending | undefined;
    let isReachable = true;
    let stopping: Promise<void> | undefined;
    const stop = () => (stopping ??= this.#abort().catch(() => {}));
    // A run outlasts our shutdown, to be resumed. Otherwise it is stopped, if it can be reached.
    const isLeft = () =>
      signal.aborted ? ProtoError.from(signal.reason).code === "shutdown" : !isReachable;
    // The reader may be held up by its store, and the run must not go on meanwhile.
    const release = onAbort(signal, () => isLeft() || stop());
    try {
      for (let fresh = first; !ending; fresh = undefined) {
        isReachable = false;
        const link = fresh ?? (await this.#client.reconnect(signal));
        isReachable = true;
        try {
          ending = yield* this.#follow(link, !fresh);
        } catch (error) {
          const isBroken = isUnavailable(error) && !isRefusal(error);
          if (!isBroken || ++this.#futileLinks > maxFutileLinks) throw error;
          await abortable(sleep(20 * (2 ** (this.#futileLinks - 1) - 1)), signal);
        }
      }
    } catch (thrown) {
      const error = ProtoError.from(thrown);
      const wasNotTaken = this.#unsent && !this.#sending;
      throw wasNotTaken ? error : error.afterDispatch();
    } finally {
      this.#approvals.withdraw();
      release();
      if (!ending && !isLeft())
        await abortable(stop(), AbortSignal.timeout(abortMs)).catch(() => {});
    }
    yield ending;
  }

  async *#follow(link: Link, hasMissedEvents: boolean): Steps<Ending> {
    const inputs = new Channel<Input>({ pause: () => link.pause() });
    this.#inputs = inputs;
    let surveys = 0;
    const stopListening = link.listen({
      event: (event, payload) => {
        const isOurs = isJsonObject(payload) && payload.runId === this.#ids.runId;
        if (isOurs) this.#futileLinks = 0;
        if (isOurs || event.startsWith("exec.approval.")) inputs.push({ event, payload, surveys });
      },
      closed: (reason) => inputs.close(reason),
    });
    const { signal } = this.#context;
    const release = onAbort(signal, () => inputs.close(signal.reason));
    let timer: NodeJS.Timeout | undefined;
    let surveyMs = firstSurveyMs;
    let wasIdle = false;
    try {
      if (hasMissedEvents) {
        // A run's tool events go to the link that began it, and to those that follow all sessions.
        await link.request("sessions.subscribe", {}, wire.anything, signal);
        await this.#approvals.refresh(link);
        inputs.push("survey");
      } else await this.#send(link);

      for await (const input of inputs) {
        signal.throwIfAborted();
        if (input === "survey") {
          const found = yield* this.#catchUp(link);
          if (typeof found === "object") return found;
          surveys++;
          // Once is not enough: the ending may be on its way.
          if (found === "idle" && wasIdle) return failedRun(lost);
          wasIdle = found === "idle";
          timer = setTimeout(() => inputs.push("survey"), wasIdle ? 4 * firstSurveyMs : surveyMs);
          surveyMs = Math.min(2 * surveyMs, longestSurveyMs);
        } else if (input !== "answered" && !(isDelta(input.payload) && input.surveys < surveys)) {
          const ending = yield* this.#hear(input.event, input.payload);
          if (ending) return ending;
        }
        // The handle names an approval only after its question is asked. The other way round, a
        // crash between the two would have the previous answer taken for the new approval's.
        const before = this.#approvals.askedId;
        await this.#approvals.proceed(link);
        if (this.#approvals.askedId !== before) yield this.#handle();
      }
      throw link.reason;
    } finally {
      clearTimeout(timer);
      inputs.abandon();
      stopListening();
      release();
    }
  }

  /** The run's id is the idempotency key, so a message that did arrive is not run again. */
  async #send(link: Link): Promise<void> {
    const { sessionKey, runId: idempotencyKey } = this.#ids;
    const { signal } = this.#context;
    signal.throwIfAborted();
    const earlier = this.#sending;
    this.#sending = link.request(
      "chat.send",
      { ...this.#unsent, sessionKey, idempotencyKey },
      wire.anything,
    );
    try {
      await abortable(this.#sending, signal);
      this.#unsent = undefined;
    } catch (error) {
      if (!signal.aborted && !ProtoError.from(error).dispatched) this.#sending = earlier;
      throw error;
    }
  }

  async *#catchUp(link: Link): Steps<Ending | "busy" | "idle"> {
    const { isKnown, isBusy, rows, readings, ending } = await survey(
      link,
      this.#ids,
      this.#context.signal,
    );
    if (isKnown) this.#unsent = undefined;
    if (this.#unsent) {
      await this.#send(link);
      return "busy";
    }
    for (const { role, toolCallId, toolName, content, isError } of rows)
      if (role === "toolResult" && toolCallId)
        yield* this.#show(toolEnd(toolCallId, toolName, content, isError));
    yield* this.#say(readings.find((one) => this.#reply.isContinuedBy(one)) ?? readings[0] ?? "");
    if (isKnown && !ending) this.#futileLinks = 0;
    return ending ?? (isBusy ? "busy" : "idle");
  }

  async *#hear(event: string, payload: Json | undefined): Steps<Ending | undefined> {
    if (event === "chat") {
      const chat = read(wire.chatEvent, payload, `A chat event of "${this.#client.name}"`);
      const { message, state, replace, deltaText = "" } = chat;
      const pieced = replace ? deltaText : this.#reply.text + deltaText;
      if (state !== "error") yield* this.#say(message ? textIn(message.content) : pieced);
      for (const { type } of state === "final" ? (message?.content ?? []) : [])
        if (type !== "text" && type !== "thinking")
          this.#context.warn({ feature: type, message: `The reply's ${type} stays in OpenClaw.` });
      return toEnding(chat);
    }
    if (event === "agent" || event === "session.tool") {
      const { data } = wire.agentEvent.safeParse(payload);
      const output = data && fromAgentEvent(data, this.#reply.text);
      if (output) yield* this.#show(output);
    } else if (event === "exec.approval.requested") {
      const { data } = wire.approval.safeParse(payload);
      if (data) this.#approvals.add(data);
    } else if (event === "exec.approval.resolved") {
      const { data } = wire.identified.safeParse(payload);
      if (data) this.#approvals.settle(data.id);
    }
    return undefined;
  }

  *#show(output: OutputEvent): Generator<AgentEvent> {
    if (output.type === "tool") {
      const { id, status } = output.activity;
      if (status === "running") this.#endedTools.delete(id);
      else if (this.#endedTools.has(id)) return;
      else {
        this.#endedTools.add(id);
        this.#approvals.settleCall(id);
      }
    }
    yield output;
  }

  *#say(snapshot: string): Generator<AgentEvent> {
    const text = this.#reply.advance(snapshot);
    if (!text) return;
    yield { type: "text", text };
    yield this.#handle(true);
  }

  #handle(isProgress?: true): AgentEvent {
    const handle: Handle = {
      ...this.#ids,
      shown: this.#reply.mark,
      approval: this.#approvals.askedId,
    };
    return { type: "handle", handle, isProgress };
  }

  async #abort(): Promise<void> {
    if (this.#unsent && !this.#sending) return;
    // An abort that overtook the message would find nothing to stop.
    await this.#sending?.catch(() => {});
    const link = await this.#client.reconnect();
    await link.request("chat.abort", this.#ids, wire.anything);
  }
}

/** One that arrived during a survey may be older than what the survey found. */
const isDelta = (payload: Json | undefined) => isJsonObject(payload) && payload.state === "delta";

const lost =
  "OpenClaw is no longer running this turn, and has no record of its end. It was not sent again.";
