import {
  type AgentEvent,
  type Answer,
  type Context,
  createMessage,
  type OpenQuestion,
  operatorNotice,
  ProtoError,
} from "@proto/core";
import * as z from "zod";
import { toWire } from "../unknown-fields.js";
import * as schemas from "../wire.js";
import type { Opened, Remote } from "./remote.js";

export const handleSchema = z.object({
  taskId: z.string(),
  /** The number of the last event that need not be read again. */
  after: z.int().nonnegative(),
  questionId: z.string().optional(),
});

export type Handle = z.infer<typeof handleSchema>;

/**
 * Relays a remote task from `handle` to its ending, over as many connections as that takes. Any
 * stop but a shutdown cancels the task.
 */
export async function* follow(
  remote: Remote,
  handle: Handle,
  context: Context,
  answer?: Answer,
): AsyncGenerator<AgentEvent> {
  const { taskId } = handle;
  const stop = new AbortController();
  const signal = AbortSignal.any([context.signal, stop.signal]);
  let { after } = handle;
  let asking: AbortController | undefined;
  let isOver = false;

  const reply = (questionId: string, given: Answer) => {
    const params = {
      taskId,
      questionId,
      answer: toWire(schemas.answer, given, remote.framing.protocol),
    };
    const options = { signal, timeoutMs: remote.timeoutMs };
    return remote
      .persist(
        ({ link }) => remote.call(link, "proto.task.answer", params, z.unknown(), options),
        signal,
      )
      .catch((error: ProtoError) => {
        // It is answered already: by someone else, or by us just before the connection was lost.
        if (error.code !== "conflict") throw error;
      });
  };

  // The log is followed meanwhile, because the task may end, or someone else may answer.
  const put = (question: OpenQuestion) => {
    asking = new AbortController();
    const withdrawn = asking.signal;
    context
      .ask(question, { signal: withdrawn })
      .then((given) => reply(question.id, given))
      .catch((error) => withdrawn.aborted || stop.abort(error));
  };

  try {
    if (answer && handle.questionId) await reply(handle.questionId, answer);
    while (true) {
      const { events } = await remote.persist(
        ({ link }) =>
          remote.call(link, "proto.task.events", { taskId, after }, schemas.events, { signal }),
        signal,
      );
      if (events.length === 0)
        throw new ProtoError("backend_failed", `${remote.name} gave no ending for its task.`);
      for (const { seq, ...event } of events) {
        signal.throwIfAborted();
        after = seq;
        if (event.type === "end") {
          isOver = true;
          return yield event;
        }
        if (event.type === "question" && !event.question.operatorOnly) {
          // Resumed without an answer, it reads the question again.
          const questionId = event.question.id;
          yield { type: "handle", handle: { taskId, after: seq - 1, questionId } };
          put(event.question);
          continue;
        }
        if (event.type === "answer") asking?.abort();
        else if (event.type === "warning") context.warn(event.warning);
        else if (event.type === "restart") context.warn(restarted(remote.name));
        else if (event.type === "question") {
          const notice = operatorNotice(taskId, event.question);
          yield { type: "status", message: createMessage(notice, { direction: "notification" }) };
        } else if (event.type !== "message") yield event;
        yield { type: "handle", handle: { taskId, after }, isProgress: event.type !== "answer" };
      }
    }
  } catch (error) {
    throw context.signal.aborted ? context.signal.reason : ProtoError.from(error).afterDispatch();
  } finally {
    asking?.abort();
    stop.abort(new ProtoError("cancelled", "The run is over."));
    const isLeft =
      context.signal.aborted && ProtoError.from(context.signal.reason).code === "shutdown";
    if (!isOver && !isLeft) await cancel(remote, taskId, context);
  }
}

async function cancel(remote: Remote, taskId: string, context: Context): Promise<void> {
  const options = { timeoutMs: remote.timeoutMs };
  const send = ({ link }: Opened) =>
    remote.call(link, "proto.task.cancel", { taskId }, z.unknown(), options);
  // A run that failed has used up its attempts to reconnect.
  await (context.signal.aborted ? remote.persist(send) : remote.shared().then(send)).catch(
    ({ message }: ProtoError) =>
      context.warn({
        feature: "cancellation",
        message: `The task ${taskId} of ${remote.name} may still be running. ${message}`,
      }),
  );
}

const restarted = (name: string) => ({
  feature: "restart",
  message: `${name} began the task again after an interruption, so its output so far is void.`,
});
