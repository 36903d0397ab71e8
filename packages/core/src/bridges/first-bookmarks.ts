import type { Caller } from "../context.js";
import { textOf } from "../message.js";
import { renderQuestion } from "../question.js";
import type { Task, Tasks } from "../tasks.js";
import type { Bookmark, Bookmarks } from "./bookmarks.js";
import { digest, type History, identify, renderTurn, transcript } from "./history.js";

type Stored = { id: string; seen?: number };

interface Search {
  tasks: Tasks;
  bookmarks: Bookmarks;
  agent: string;
  caller: Caller;
}

/**
 * Reads a bookmark as version 1 of the stores has it, by a conversation's name or its history. Its
 * key leaves out the instructions and its value the question, so both are checked against the log.
 */
export async function readFirstFormat(
  { tasks, bookmarks, agent, caller }: Search,
  by: string | History,
): Promise<Bookmark | undefined> {
  const key = await digest(caller.id, agent, typeof by === "string" ? by : by.turns.map(identify));
  const stored = (await tasks.records("agent-as-model").get(key)) as Stored | undefined;
  const task = stored && (await bookmarks.taskOf({ task: stored.id }));
  if (!task) return undefined;
  const { question } = task;
  const found = { task: task.id, seen: stored.seen ?? task.seq, isLeft: stored.seen !== undefined };
  if (typeof by === "string") return { ...found, question: question?.id };

  if (!opensWith(await openingOf(tasks, task, caller), by)) return undefined;
  const said = by.turns.slice(-1).map(renderTurn).join("").trim();
  const wasShown = question && said.endsWith(renderQuestion(question).trim());
  return { ...found, question: wasShown ? question.id : undefined, ticket: key };
}

/** The first text that the agent was given in a task's conversation. */
async function openingOf(tasks: Tasks, task: Task, caller: Caller): Promise<string> {
  const { agent, conversationId } = task;
  let first = task;
  let cursor: string | undefined;
  do {
    const page = await tasks.list({ agent, conversationId, cursor, limit: 500 }, caller);
    for (const one of page.tasks) if (one.createdAt < first.createdAt) first = one;
    cursor = page.next;
  } while (cursor);
  const [event] = await tasks.history(first.id, caller, { upTo: 1 });
  return event?.type === "message" ? textOf(event.message.parts.slice(0, 1)) : "";
}

/** A conversation began with the first turn of its history, or with a transcript. */
function opensWith(opening: string, { instructions, turns }: History): boolean {
  const first = turns.slice(0, 1);
  const plain = instructions || textOf(first.flatMap(({ parts }) => parts).slice(0, 1));
  const transcribed = textOf(transcript({ instructions, turns: first }));
  return opening === plain || opening.startsWith(transcribed);
}
