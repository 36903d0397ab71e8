import {
  type Caller,
  describeEnding,
  type Ending,
  exportQuestion,
  hasCode,
  isFinished,
  type OpenQuestion,
  renderQuestion,
  stringifyJson,
  type Task,
  type TaskEvent,
  type Tasks,
  textOf,
  waitingFor,
} from "@proto/core";
import { OrderedResult, resultTypes } from "@proto/core/internal";
import { refusal } from "../errors.js";
import { toContent } from "../to-wire.js";
import type { Bottle } from "../wire/bottle.js";
import { names } from "../wire/extensions.js";
import { oneLine } from "../wire/write.js";
import { TextStream } from "./text-stream.js";
import { type Thread, threadBottle, threadOf } from "./thread.js";

/** Of output that a sender has missed, about this much goes in one bottle. */
const pieceLength = 256 * 1024;

const textContent = (text: string) => toContent([{ type: "text", text }]);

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
  for await (const event of eventsOf(tasks, now, thread, { caller, signal })) {
    if (event.type === "end") return yield await lastBottle(tasks, thread, event, caller, stream);
    if (thread.wantsStream) stream.add(event);
    if (event.type === "question") asked = event;
    // What happened before now is told in few pieces, and of its questions only the open one.
    const isPast = event.seq < now.seq;
    if (stream.unsent.length > (isPast ? pieceLength : 0)) {
      const piece = stream.take();
      // Of a finished task only the result is sent, which says how it stands to the stream.
      if (!isFinished(now.state)) yield threadBottle(thread, stream.seq, "working", piece);
    }
    if (isPast) continue;
    const isQuestion = event.seq === now.seq ? now.question !== undefined : event === asked;
    if (asked && isQuestion) yield question(thread, asked.seq, asked.question);
    const note = thread.wantsStream && progressOf(event);
    if (note) {
      const fields = { act: "PROMISE", cc: ["progress"], ...textContent(note) };
      yield threadBottle(thread, event.seq, "working", fields);
    }
  }
}

/** The events that a report is made of: some of those before `now`, its latest, and those to come. */
async function* eventsOf(
  tasks: Tasks,
  { id, seq }: Task,
  { wantsStream }: Thread,
  { caller, signal }: { caller: Caller; signal: AbortSignal },
): AsyncGenerator<TaskEvent> {
  const types: TaskEvent["type"][] = wantsStream
    ? ["question", ...resultTypes]
    : ["question", "end"];
  if (seq > 2) yield* tasks.follow(id, caller, { upTo: seq - 1, types, signal });
  if (seq > 1) yield* tasks.follow(id, caller, { after: seq - 1, upTo: seq, signal });
  const live = wantsStream ? ([...types, "status", "tool"] as const) : types;
  yield* tasks.follow(id, caller, { after: seq, types: live, signal });
}

function progressOf(event: TaskEvent): string | undefined {
  if (event.type === "status") return textOf(event.message?.parts ?? []);
  return event.type === "tool" ? event.activity.title : undefined;
}

function question(thread: Thread, seq: number, open: OpenQuestion): Bottle {
  const { notice } = waitingFor({ id: thread.taskId, question: open });
  if (notice) {
    const fields = { act: "PROMISE", cc: ["operator"], ...textContent(notice) };
    return threadBottle(thread, seq, "input-required", fields);
  }
  const how = `To answer, send an INFORM with Reply-To: ${thread.taskId}.${seq}`;
  const { headers, body } = textContent(`${renderQuestion(open)}\n\n${how}`);
  const [exported = null] = Object.values(exportQuestion(open));
  headers.push([names.question, stringifyJson(exported)]);
  return threadBottle(thread, seq, "input-required", { act: "REQUEST", headers, body });
}

/** It holds the whole result, so nothing is lost with a piece that went astray. */
async function lastBottle(
  tasks: Tasks,
  thread: Thread,
  ending: Ending & TaskEvent,
  caller: Caller,
  stream: TextStream,
): Promise<Bottle> {
  const { taskId, request, agent } = thread;
  const { outcome, error, seq } = ending;
  // In the order of the stream, so that it goes on from what was streamed.
  const result = new OrderedResult();
  try {
    await tasks.fold(taskId, caller, { types: [...resultTypes, "warning"] }, result);
  } catch (thrown) {
    // Trying again would not help, so this is the last word on the task.
    if (!hasCode(thrown, "too_large")) throw thrown;
    return { ...refusal(request, agent, thrown), id: `${taskId}.${seq}` };
  }
  const warnings = result.events.flatMap((event) =>
    event.type === "warning" ? event.warning : [],
  );
  const parts = result.sections().flatMap((section) => section.parts);
  const reason = outcome === "completed" ? undefined : describeEnding(ending);
  const said = textOf(parts);
  if (reason && !said) parts.unshift({ type: "text", text: reason });
  const { headers, body } = toContent(parts, (warning) => warnings.push(warning));
  headers.push(...stream.headersOf(said));
  if (error) headers.push([names.errorCode, error.code]);
  if (reason) headers.push([names.error, oneLine(reason)]);
  for (const { message } of warnings) headers.push([names.warning, oneLine(message)]);
  return threadBottle(thread, seq, outcome, { headers, body });
}
