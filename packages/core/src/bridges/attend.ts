import { onAbort } from "../abort.js";
import type { Context } from "../context.js";
import { ProtoError } from "../errors.js";
import { asCallerSees, waitingFor } from "../kit/task-cursor.js";
import type { OpenQuestion, TaskEvent, Tasks } from "../tasks.js";

/**
 * Follows a task on behalf of a call that is waiting for it, and puts its questions to
 * `context.ask`. Only questions that take an operator are yielded. It returns at the task's ending,
 * at `context.deadline`, or at a question if the context cannot ask. If the call is cancelled, so
 * is the task; any other abort leaves the task running. Either way the abort's reason is thrown.
 */
export async function* attend(
  tasks: Tasks,
  id: string,
  context: Context,
  { after = 0 }: { after?: number } = {},
): AsyncGenerator<TaskEvent> {
  const { caller } = context;
  const leave = new AbortController();
  const releases = [context.signal, context.deadline].map((signal) =>
    onAbort(signal, () => leave.abort()),
  );
  let asking: AbortController | undefined;
  let failure: unknown;

  // The log is followed meanwhile, because the task may end, or someone else may answer.
  const put = (open: OpenQuestion | undefined) => {
    const { question } = waitingFor({ id, question: open });
    if (!question || leave.signal.aborted) return;
    if (!context.canAsk) return leave.abort();
    asking = new AbortController();
    const { signal } = asking;
    context
      .ask(question, { signal, taskId: id })
      .then((answer) =>
        tasks.answer(id, caller, { questionId: question.id, answer, attended: true }),
      )
      .catch((error) => {
        if (signal.aborted || ProtoError.from(error).code === "conflict") return;
        failure = error;
        leave.abort();
      });
  };

  try {
    // Of the questions up to `seq` only this one is open, and it may lie before `after`. It is put
    // once the log has been read that far.
    const { question: open, seq } = await tasks.get(id, caller);
    if (seq <= after) put(open);
    for await (const event of tasks.follow(id, caller, { after, signal: leave.signal })) {
      if (event.type === "answer") asking?.abort();
      if (event.type !== "question" || asCallerSees(id, event) !== event) yield event;
      if (event.seq === seq) put(open);
      else if (event.seq > seq && event.type === "question") put(event.question);
    }
  } finally {
    asking?.abort();
    for (const release of releases) release();
    if (context.signal.aborted && ProtoError.from(context.signal.reason).code === "cancelled") {
      await tasks.cancel(id, caller);
    }
  }
  context.signal.throwIfAborted();
  if (failure) throw failure;
}
