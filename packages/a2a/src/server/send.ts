import { isFinished, type Message, ProtoError, type Task } from "@proto/core";
import { omit } from "@proto/core/internal";
import { stableId } from "@proto/wire";
import { keys } from "../conventions.js";
import { fromSendRequest, readAnswerMessage } from "../from-wire.js";
import type { SendRequest } from "../wire.js";
import { a2aPeer, findTask } from "./call.js";
import { resolveReferences } from "./references.js";
import type { ServerCall } from "./state.js";

/** These say how this hop is to reply, and are nothing to the backend. */
const hopSettings = ["returnImmediately", "historyLength", "taskPushNotificationConfig"];

/** Stores a message, as a new task or as the answer to the task that it names, and its webhook. */
export async function accept(call: ServerCall, request: SendRequest): Promise<Task> {
  const { taskId, contextId, referenceTaskIds } = request.message;
  const { push, admission, deduplicate } = call.server;
  const webhook = request.configuration?.taskPushNotificationConfig;
  if (webhook) push.check(webhook);
  const subscribe = async ({ id: taskId }: Task, after: number) => {
    if (!webhook) return;
    // The same id for the same webhook, so that a message that is sent again adds none.
    await push.add(call, { ...webhook, taskId, id: webhook.id ?? stableId(webhook.url) }, after);
  };
  await admission.admit(call, request.message);
  const message = fromSendRequest({
    ...request,
    // Set even where there are none, so that a caller cannot supply its own.
    message: { ...request.message, $references: await resolveReferences(call, referenceTaskIds) },
    configuration: omit(request.configuration, ...hopSettings),
    tenant: undefined,
  });

  if (taskId === undefined) {
    const { tasks, agent, caller, trace, extensions } = call;
    const peer = a2aPeer({ extensions, awaitsReply: !request.configuration?.returnImmediately });
    const task = await tasks.start({
      agent,
      message,
      caller,
      trace,
      peer,
      attended: true,
      distinct: !deduplicate,
      conversationId: contextId,
    });
    await subscribe(task, 0);
    return task;
  }

  const task = await findTask(call, taskId);
  if (contextId !== undefined && contextId !== task.conversationId) {
    throw new ProtoError("invalid_request", `Task ${taskId} is not in the context "${contextId}".`);
  }
  if (task.question) await subscribe(task, task.seq);
  // A repeat must not answer the question that came after its own.
  if (await isRepeat(call, taskId, message.id)) return findTask(call, taskId);
  try {
    return await answer(call, task, message);
  } catch (error) {
    // The same message, sent twice at once, may have won the race.
    if (await isRepeat(call, taskId, message.id)) return findTask(call, taskId);
    throw error;
  }
}

async function answer({ tasks, caller }: ServerCall, task: Task, message: Message): Promise<Task> {
  const { id, state, question, conversationId } = task;
  if (!question) {
    const why = isFinished(state) ? `has ended as ${state}` : "is not waiting for input";
    const hint = `For a new turn, leave out taskId and give contextId "${conversationId}".`;
    throw new ProtoError("conflict", `Task ${id} ${why}. ${hint}`);
  }
  if ((message.metadata?.[keys.questionId] ?? question.id) !== question.id) {
    throw new ProtoError("conflict", `That question is closed, and task ${id} has asked another.`);
  }
  const reply = { questionId: question.id, answer: readAnswerMessage(question, message) };
  return tasks.answer(id, caller, { ...reply, attended: true });
}

async function isRepeat({ tasks, caller, server }: ServerCall, taskId: string, messageId: string) {
  if (!server.deduplicate) return false;
  const { seq: upTo } = await tasks.get(taskId, caller);
  for await (const event of tasks.follow(taskId, caller, { upTo, types: ["message", "answer"] })) {
    if (event.type === "message" && event.message.id === messageId) return true;
    if (event.type === "answer" && event.answer.message?.id === messageId) return true;
  }
  return false;
}
