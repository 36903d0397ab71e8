import type { AgentBackend } from "../backends.js";
import type { Context } from "../context.js";
import { ProtoError } from "../errors.js";
import { stringifyJson } from "../json.js";
import { createMessage, type Part, renderPart } from "../message.js";
import { describeEnding, renderEvent } from "../output.js";
import type { Model, ModelEvent, ModelRequest, Turn } from "../ports/model.js";
import { readAnswer, renderQuestion } from "../question.js";
import { isFinished, operatorNotice, type Task, type TaskEvent, type Tasks } from "../tasks.js";
import { attend } from "./attend.js";

/** A conversation's latest task, and if the caller was left before its end, at which event. */
type Place = { id: string; seen?: number };

/**
 * An agent as a model. A model's caller sends the whole history each time, so the conversation is
 * `context.conversation`, or else found by a hash of caller, agent and history. A history that is
 * not known, or was continued before, starts a new conversation from its transcript. A question is
 * the assistant's turn, and the next user turn answers it.
 */
export function agentAsModel(agent: AgentBackend, tasks: Tasks): Model {
  return { generate: (request, context) => new Exchange(agent, tasks, request, context).run() };
}

class Exchange {
  readonly #agent: AgentBackend;
  readonly #tasks: Tasks;
  readonly #request: ModelRequest;
  readonly #context: Context;
  #reply = "";
  #isDispatched = false;

  constructor(agent: AgentBackend, tasks: Tasks, request: ModelRequest, context: Context) {
    this.#agent = agent;
    this.#tasks = tasks;
    this.#request = request;
    this.#context = context;
  }

  async *run(): AsyncGenerator<ModelEvent> {
    try {
      yield* this.#exchange();
    } catch (error) {
      throw this.#isDispatched && !this.#context.signal.aborted
        ? ProtoError.from(error).afterDispatch()
        : error;
    }
  }

  async *#exchange(): AsyncGenerator<ModelEvent> {
    const { turns } = this.#request;
    const { caller, conversation } = this.#context;
    const places = this.#tasks.records("agent-as-model");
    // Everything since the assistant last spoke is new to the agent.
    const known = turns.findLastIndex(({ role }) => role === "assistant") + 1;
    if (!turns.slice(known).some(({ role }) => role === "user"))
      throw new ProtoError("invalid_request", "The last turn must be the user's.");
    this.#warnOfSettings();

    const key = await this.#keyOf(turns.slice(0, known));
    const place = (await places.get(key)) as Place | undefined;
    let task = place && (await this.#tasks.get(place.id, caller).catch(forgotten));
    // The caller was left while the task waited for an operator, and hears the rest first.
    if (task && place?.seen !== undefined) task = yield* this.#follow(task.id, place.seen, false);
    if (!task || place?.seen === undefined || isFinished(task.state)) {
      const { id, seq } = await this.#send(known, task);
      this.#isDispatched = true;
      // A named conversation outlasts a turn that fails. A history is used up, so a fork starts anew.
      await (conversation ? places.put(key, { id }) : place && places.delete(key));
      if (this.#reply) yield this.#paragraph("");
      task = yield* this.#follow(id, seq, true);
    }

    const { id, question, state, seq } = task;
    if (question && !question.operatorOnly) yield this.#paragraph(renderQuestion(question));
    const isLeft = !isFinished(state) && (!question || question.operatorOnly);
    const said: Turn = { role: "assistant", parts: [{ type: "text", text: this.#reply }] };
    await places.put(await this.#keyOf([...turns, said]), { id, seen: isLeft ? seq : undefined });
    yield { type: "end", reason: question || isFinished(state) ? "stop" : "length" };
  }

  /** Gives the new turns to the agent: as the answer to `last`'s question, or as a task. */
  #send(known: number, last: Task | undefined): Promise<Task> {
    const { caller, trace, peer } = this.#context;
    const { instructions, turns } = this.#request;
    const parts = turns.slice(known).flatMap((turn) => turn.parts);
    if (last?.question) {
      const answer = readAnswer(last.question, createMessage(parts));
      const reply = { questionId: last.question.id, answer, attended: false };
      return this.#tasks.answer(last.id, caller, reply);
    }
    const earlier = last ? [] : transcript(instructions, turns.slice(0, known));
    return this.#tasks.start({
      ...{ agent: this.#agent, caller, trace, peer, attended: false },
      message: createMessage([...earlier, ...parts]),
      conversationId: last?.conversationId,
    });
  }

  /** Says what the task gives after event `after`. Returns the task as it was when that stopped. */
  async *#follow(id: string, after: number, isOwn: boolean): AsyncGenerator<ModelEvent, Task> {
    const context = { ...this.#context, canAsk: false };
    const waits = this.#request.stream !== false;
    const task = isOwn ? undefined : await this.#tasks.get(id, context.caller);
    if (task?.question?.operatorOnly && task.seq === after) {
      yield this.#paragraph(`${operatorNotice(id, task.question)}\n\n`);
      if (!waits) return task;
    }
    let isInArtifact = false;
    for await (const event of attend(this.#tasks, id, context, { after })) {
      const text = renderEvent(event);
      const isApart = event.type === "end" || (event.type === "artifact" && !event.append);
      const followsArtifact = event.type === "text" && isInArtifact;
      if (text) yield isApart || followsArtifact ? this.#paragraph(text) : this.#say(text);
      if (text) isInArtifact = event.type === "artifact";
      warnOfParts(event, context);
      if (event.type === "thought") yield { type: "reasoning", text: event.text };
      else if (event.type === "warning") context.warn(event.warning);
      else if (event.type === "restart") yield this.#paragraph("The task began again.\n\n");
      else if (event.type === "question") {
        const now = await this.#tasks.get(id, context.caller);
        if (now.question?.id !== event.question.id) continue;
        yield this.#paragraph(`${operatorNotice(id, event.question)}\n\n`);
        if (!waits) return { ...now, seq: event.seq };
      } else if (event.type === "end" && event.outcome !== "completed") {
        const code = event.outcome === "cancelled" ? "cancelled" : "backend_failed";
        if (isOwn) throw new ProtoError(code, describeEnding(event));
        yield this.#paragraph(describeEnding(event));
      }
    }
    return this.#tasks.get(id, context.caller);
  }

  #warnOfSettings(): void {
    const { tools, output } = this.#request;
    const { warn } = this.#context;
    if (tools?.length)
      warn({ feature: "tools", message: "An agent uses its own tools, not the caller's." });
    if (output) warn({ feature: "output", message: "An agent cannot be held to a format." });
  }

  async #keyOf(turns: readonly Turn[]): Promise<string> {
    const { caller, conversation } = this.#context;
    const history = conversation?.id ?? turns.map((turn) => [turn.role, identify(turn)]);
    const bytes = new TextEncoder().encode(stringifyJson([caller.id, this.#agent.name, history]));
    return Buffer.from(await crypto.subtle.digest("SHA-256", bytes)).toString("hex");
  }

  #say(text: string): ModelEvent {
    this.#reply += text;
    return { type: "text", text };
  }

  #paragraph(text: string): ModelEvent {
    const isBegun = this.#reply === "" || this.#reply.endsWith("\n\n") || text.startsWith("\n\n");
    return this.#say(isBegun ? text : `\n\n${text}`);
  }
}

function warnOfParts(event: TaskEvent, { warn }: Context): void {
  const holder = event.type === "artifact" ? event.artifact : event.type === "end" && event.message;
  if (!holder) return;
  if (holder.parts.some((part) => part.type === "file" && part.bytes))
    warn({ feature: "files", message: "A file in the reply was reduced to its name." });
  if (holder.parts.some((part) => part.type === "data"))
    warn({ feature: "data", message: "Data in the reply was written as JSON text." });
}

function render({ parts }: Turn): string {
  return parts.flatMap((part) => (part.type === "reasoning" ? [] : renderPart(part))).join("");
}

/** Clients trim a reply before they send it back. Two files of one name may still differ. */
function identify(turn: Turn): string[] {
  const files = turn.parts.flatMap((part) => (part.type === "file" && part.bytes) || []);
  return [render(turn).trim(), ...files];
}

/** The earlier turns with their files, for an agent that has not seen them. */
function transcript(instructions: string | undefined, turns: Turn[]): Part[] {
  const lines = turns.map((turn) => `${turn.role}: ${render(turn)}`);
  const text = [instructions, ...lines].filter(Boolean).join("\n\n");
  const files = turns.flatMap(({ parts }) => parts.filter(({ type }) => type === "file"));
  return text ? [{ type: "text", text }, ...files] : [];
}

function forgotten(error: unknown): undefined {
  if (ProtoError.from(error).code !== "not_found") throw error;
}
