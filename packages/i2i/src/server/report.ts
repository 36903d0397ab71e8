import {
  type Caller,
  collectOutput,
  describeEnding,
  type Ending,
  exportQuestion,
  isFinished,
  type OpenQuestion,
  operatorNotice,
  outputParts,
  type Part,
  ProtoError,
  readResult,
  renderQuestion,
  resultTypes,
  stringifyJson,
  type Task,
  type TaskEvent,
  type Tasks,
  textOf,
} from "@proto/core";
import { toContent } from "../codec.js";
import type { Bottle, Header } from "../wire/bottle.js";
import { names, refusal } from "../wire/extensions.js";
import { oneLine } from "../wire/write.js";
import { type Thread, threadBottle, threadOf } from "./thread.js";

/** Of output that a sender has missed, about this much goes in one bottle. */
const pieceLength = 256 * 1024;

const text = (text: string): Part => ({ type: "text", text });

/** What a task's sender is to be told from now on: its questions, its result, and if asked its output. */
export async function* report(
  tasks: Tasks,
  taskId: string,
  caller: Caller,
  signal: AbortSignal,
): AsyncGenerator<Bottle> {
  const thread = await threadOf(tasks, taskId, caller);
  const now = await tasks.get(taskId, caller);
  const stream = new TextStream();
  let asked: (TaskEvent & { type: "question" }) | undefined;
  for await (const event of newsOf(tasks, now, thread, { caller, signal })) {
    if (event.type === "end") return yield await lastBottle(tasks, thread, event, caller);
    if (thread.wantsStream) stream.add(event);
    if (event.type === "question") asked = event;
    // What happened before now is told in few pieces, and of its questions only the open one.
    const isPast = event.seq < now.seq;
    if (stream.unsent.length > (isPast ? pieceLength : 0)) {
      const offset: Header = [names.offset, `${stream.offset}`];
      const { headers, body } = toContent([text(stream.take())]);
      const fields = { cc: ["partial"], headers: [...headers, offset], body };
      yield threadBottle(thread, stream.seq, "working", fields);
    }
    if (isPast) continue;
    const isQuestion = event.seq === now.seq ? now.question !== undefined : event === asked;
    if (asked && isQuestion) yield question(thread, asked.seq, asked.question);
    asked = undefined;
    const note = thread.wantsStream && progressOf(event);
    if (note) {
      const fields = { act: "PROMISE", cc: ["progress"], ...toContent([text(note)]) };
      yield threadBottle(thread, event.seq, "working", fields);
    }
  }
}

/** The events that a report is made of: some of those before `now`, its latest, and those to come. */
async function* newsOf(
  tasks: Tasks,
  { id, seq, state }: Task,
  { wantsStream }: Thread,
  { caller, signal }: { caller: Caller; signal: AbortSignal },
): AsyncGenerator<TaskEvent> {
  const types: TaskEvent["type"][] = wantsStream
    ? ["question", ...resultTypes]
    : ["question", "end"];
  if (seq > 2 && !isFinished(state))
    yield* tasks.follow(id, caller, { upTo: seq - 1, types, signal });
  if (seq > 1) yield* tasks.follow(id, caller, { after: seq - 1, upTo: seq, signal });
  const live = wantsStream ? ([...types, "status", "tool"] as const) : types;
  yield* tasks.follow(id, caller, { after: seq, types: live, signal });
}

/** The text of the result, for as long as it only grows. */
class TextStream {
  unsent = "";
  /** How much came before that. */
  offset = 0;
  /** The event that last added to it. */
  seq = 0;
  #source?: string;
  #isVoid = false;

  add(event: TaskEvent): void {
    this.#isVoid ||= event.type === "restart";
    if (this.#isVoid || (event.type !== "text" && event.type !== "artifact")) return;
    const source = event.type === "text" ? "" : `artifact ${event.artifact.id}`;
    const parts = event.type === "text" ? [text(event.text)] : event.artifact.parts;
    const piece = parts.map((part) => (part.type === "text" ? part.text : "")).join("");
    if (!piece) return;
    this.unsent += source === (this.#source ?? source) ? piece : `\n${piece}`;
    this.#source = source;
    this.seq = event.seq;
  }

  take(): string {
    const { unsent } = this;
    this.offset += unsent.length;
    this.unsent = "";
    return unsent;
  }
}

function progressOf(event: TaskEvent): string | undefined {
  if (event.type === "status") return textOf(event.message?.parts ?? []);
  return event.type === "tool" ? event.activity.title : undefined;
}

function question(thread: Thread, seq: number, open: OpenQuestion): Bottle {
  if (open.operatorOnly) {
    const notice = toContent([text(operatorNotice(thread.taskId, open))]);
    return threadBottle(thread, seq, "input-required", {
      act: "PROMISE",
      cc: ["operator"],
      ...notice,
    });
  }
  const how = `To answer, send an INFORM with Reply-To: ${thread.taskId}.${seq}`;
  const { headers, body } = toContent([text(`${renderQuestion(open)}\n\n${how}`)]);
  const [exported = null] = Object.values(exportQuestion(open));
  headers.push([names.question, stringifyJson(exported)]);
  return threadBottle(thread, seq, "input-required", { act: "REQUEST", headers, body });
}

async function lastBottle(
  tasks: Tasks,
  thread: Thread,
  ending: Ending & TaskEvent,
  caller: Caller,
): Promise<Bottle> {
  const { taskId, request, agent } = thread;
  try {
    const query = { types: [...resultTypes, "warning"] as const };
    // A stream's offsets count what was replaced too.
    const events = await (thread.wantsStream
      ? tasks.history(taskId, caller, query)
      : readResult(tasks, taskId, caller, query));
    return result(thread, ending, events);
  } catch (error) {
    // Trying again would not help, so this is the last word on the task.
    if (ProtoError.from(error).code !== "too_large") throw error;
    return { ...refusal(request, agent, error), id: `${taskId}.${ending.seq}` };
  }
}

/** It holds the whole result, so nothing is lost with a piece that went astray. */
function result(thread: Thread, ending: Ending & TaskEvent, events: TaskEvent[]): Bottle {
  const stream = new TextStream();
  if (thread.wantsStream) for (const event of events) stream.add(event);
  const streamed = stream.take();
  const { outcome, error, seq } = ending;
  const warnings = events.flatMap((event) => (event.type === "warning" ? event.warning : []));
  const parts = outputParts(collectOutput(events));
  const reason = outcome === "completed" ? undefined : describeEnding(ending);
  const said = textOf(parts);
  const { headers, body } = toContent(
    reason && !said ? [text(reason), ...parts] : parts,
    (warning) => warnings.push(warning),
  );
  const facts = {
    [names.streamed]: said && streamed && said.startsWith(streamed) && `${streamed.length}`,
    [names.errorCode]: error?.code,
    [names.error]: reason,
  };
  const more = [
    ...Object.entries(facts).flatMap(([name, value]): Header[] =>
      value ? [[name, oneLine(value)]] : [],
    ),
    ...warnings.map(({ message }): Header => [names.warning, oneLine(message)]),
  ];
  return threadBottle(thread, seq, outcome, { headers: [...headers, ...more], body });
}
