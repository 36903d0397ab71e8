import {
  type Answer,
  createMessage,
  type OpenQuestion,
  ProtoError,
  readAnswer,
  renderAnswer,
  renderPart,
  type Task,
  type TaskEvent,
} from "@proto/core";
import { asMistake } from "../api-client.js";
import type { SourceOptions } from "../open.js";
import { TaskClient } from "../task-client.js";
import { jsonLine, oneLine, printable, table } from "../terminal.js";
import { exitCodeOf, jsonView, type Transcript, terminalView } from "../view.js";
import { whenOf } from "../when.js";

type Options = SourceOptions & { json?: boolean };
type Filters = {
  agent?: string;
  caller?: string;
  state?: string;
  conversation?: string;
  since?: string;
  until?: string;
  all?: boolean;
  limit: string;
};

const pageSize = 1000;

export async function list(options: Options & Filters): Promise<void> {
  const filters = {
    agent: options.agent,
    caller: options.caller,
    state: options.state,
    conversationId: options.conversation,
    since: whenOf("--since", options.since),
    until: whenOf("--until", options.until),
    all: options.all ? "true" : undefined,
  };
  if (!/^[1-9]\d*$/.test(options.limit))
    throw new ProtoError(
      "invalid_config",
      `Expected a number after --limit, not "${options.limit}".`,
    );
  const client = await TaskClient.open(options);
  const tasks: Task[] = [];
  let cursor: string | undefined;
  do {
    const limit = `${Math.min(Number(options.limit) - tasks.length, pageSize)}`;
    const page = await client.list({ ...filters, limit, cursor }).catch(asMistake);
    tasks.push(...page.tasks);
    cursor = page.next;
  } while (cursor && tasks.length < Number(options.limit));

  if (options.json) return printJson(tasks);
  if (tasks.length === 0) return note("There are no such tasks.");
  const rows = tasks.map((task) => [
    task.id,
    task.agent,
    task.caller,
    task.state,
    time(task.updatedAt),
    task.question?.text ?? "",
  ]);
  const heads = ["ID", "AGENT", "CALLER", "STATE", "UPDATED", "QUESTION"];
  print(table([heads, ...rows.map((row) => row.map((cell) => oneLine(cell, 64)))]));
  if (cursor) note("There are more. Raise --limit to see them.");
}

export async function show(id: string, options: Options): Promise<void> {
  const client = await TaskClient.open(options);
  const task = await client.get(id);
  const events = (await client.history(id)).slice(0, task.seq);
  if (options.json) return printJson({ ...task, events });
  const facts = {
    Task: task.id,
    Agent: task.agent,
    Caller: task.caller,
    Conversation: task.conversationId,
    State: task.state,
    Created: time(task.createdAt),
    Updated: time(task.updatedAt),
  };
  print(`${table(Object.entries(facts).map(([name, value]) => [name, oneLine(value)]))}\n`);
  const view = terminalView(process.stdout);
  for (const event of events) replay(view, task, event);
  view.close();
}

/** Exits as `call` does, but leaving does nothing to the task. */
export async function watch(id: string, options: Options): Promise<void> {
  const client = await TaskClient.open(options);
  const task = await client.get(id);
  const lines = jsonView();
  const transcript = terminalView();
  process.exitCode = 130;
  for await (const event of client.follow(id, () => note("Waiting for the gateway."))) {
    if (options.json) lines.event(task, event);
    else replay(transcript, task, event);
    if (event.type === "end") process.exitCode = exitCodeOf(event);
  }
}

export async function answer(
  id: string,
  text: string | undefined,
  options: Options & { decline?: boolean; question?: string; reason?: string },
): Promise<void> {
  if ((text === undefined) !== Boolean(options.decline))
    throw new ProtoError("invalid_config", "Give either an answer or --decline.");
  const client = await TaskClient.open(options);
  const { question, state } = await client.get(id);
  if (!question) throw new ProtoError("conflict", `Task ${id} is ${state}, and has no question.`);
  if (question.id !== (options.question ?? question.id))
    throw new ProtoError(
      "conflict",
      `Task ${id} has gone on to another question: ${question.text}`,
    );
  const given = read(question, text);
  const { reason } = options;
  if (reason !== undefined && given.kind !== "declined" && given.kind !== "option")
    throw new ProtoError("invalid_config", "Give --reason with --decline, or with an option.");
  const task = await client.answer(id, question.id, { ...given, reason });
  if (options.json) printJson(task);
  else print(`Answered: ${oneLine(question.text)}`);
}

export async function cancel(id: string, options: Options): Promise<void> {
  const task = await (await TaskClient.open(options)).cancel(id);
  if (options.json) printJson(task);
  if (task.state !== "cancelled")
    throw new ProtoError("conflict", `Task ${id} had ended already, as ${task.state}.`);
  if (!options.json) print(`Task ${task.id} is cancelled.`);
}

function read(question: OpenQuestion, text: string | undefined): Answer {
  if (text === undefined) return { kind: "declined" };
  const { message: _message, ...answer } = readAnswer(question, createMessage(text));
  return answer;
}

/** Shows the caller's side too, which `call` need not, as its user has just typed that. */
function replay(view: Transcript, task: Task, event: TaskEvent): void {
  if (event.type === "message") view.said(event.message.parts.map(renderPart).join("\n"));
  else if (event.type === "answer") view.said(renderAnswer(event.answer), event.by);
  else view.event(task, event);
  if (event.type === "question") view.question(task, event.question);
}

const time = (at: number) => new Date(at).toISOString().replace(/\.\d+/, "");
const print = (text: string) => void process.stdout.write(`${text}\n`);
const printJson = (value: object) => void process.stdout.write(jsonLine(value));
const note = (text: string) => void process.stderr.write(`${printable(text)}\n`);
