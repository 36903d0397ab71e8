import { abortable, renderQuestion, type Task, TaskCursor } from "@proto/core";
import { kept } from "../native.js";
import { UpdateEncoder } from "../to-wire/update.js";
import type { Served } from "./backend.js";
import type { Editor } from "./editor.js";

type Turn = Pick<Task, "id" | "seq" | "createdAt"> & { messageId?: string };

/** These were true when they were sent. The reply to the load says what is true now. */
const outdated = new Set(["current_mode_update", "config_option_update", "notice"]);

/** Shows the editor a session's turns again, from the logs of their tasks, no faster than it reads. */
export async function replay(served: Served, editor: Editor, signal: AbortSignal): Promise<void> {
  const { tasks, caller } = served;
  for (const { id, seq: upTo } of await turnsOf(served, editor.sessionId)) {
    const encoder = new UpdateEncoder(editor.peer.capabilities, () => {});
    const cursor = new TaskCursor(id);
    for await (const event of tasks.follow(id, caller, { upTo, signal })) {
      const { question } = cursor;
      cursor.apply(event);
      if (event.type === "warning") continue;
      if (event.type === "native" && outdated.has(`${kept(event).sessionUpdate}`)) continue;
      let updates = event.type === "message" ? encoder.echo(event.message) : undefined;
      // An answer that came as a message was part of the conversation, and so was its question.
      if (event.type === "answer" && event.answer.message && question)
        updates = [encoder.say(renderQuestion(question)), ...encoder.echo(event.answer.message)];
      await abortable(editor.update(updates ?? encoder.encode(event)), signal);
    }
    signal.throwIfAborted();
  }
}

/** The earliest first. */
async function turnsOf(served: Served, conversationId: string): Promise<Turn[]> {
  const { tasks, name: agent, caller } = served;
  const turns: Turn[] = [];
  let cursor: string | undefined;
  do {
    const page = await tasks.list({ agent, conversationId, cursor }, caller);
    // An operator is listed everyone's tasks, and others may have used the same id.
    const own = page.tasks.filter((task) => task.caller === caller.id);
    turns.push(...own.map(({ id, seq, createdAt }) => ({ id, seq, createdAt })));
    cursor = page.next;
  } while (cursor !== undefined);

  // The ids of their messages order turns that began in one millisecond.
  turns.sort((a, b) => a.createdAt - b.createdAt);
  for (const [index, turn] of turns.entries()) {
    const neighbours = [turns[index - 1], turns[index + 1]];
    if (!neighbours.some((other) => other?.createdAt === turn.createdAt)) continue;
    for await (const first of tasks.follow(turn.id, caller, { upTo: 1 }))
      if (first.type === "message") turn.messageId = first.message.id;
  }
  const byMessage = ({ messageId: a = "" }: Turn, { messageId: b = "" }: Turn) =>
    a.localeCompare(b, "en", { numeric: true });
  return turns.sort((a, b) => a.createdAt - b.createdAt || byMessage(a, b));
}
