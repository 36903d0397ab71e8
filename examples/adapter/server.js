import {
  asAgent,
  asCallerSees,
  createMessage,
  describeEnding,
  exportQuestion,
  ProtoError,
  readAnswer,
  renderEvent,
  stringifyJson,
  textOf,
} from "@proto/core";
import { withServeDefaults } from "@proto/tasks";
import { createHttpService, sseResponse } from "@proto/wire";

/** Presents backends to callers. The task engine keeps all state, so any node takes any request. */
export function serve(options) {
  const { backends, tasks, authenticate, limits, close } = withServeDefaults(options);
  const read = async (request) => createMessage(await request.text(limits.messageBytes));

  async function answer({ params: { id, questionId }, caller }, given) {
    // `attended` says that a person reads the questions, who may therefore grant a permission.
    await tasks.answer(id, caller, { questionId, answer: given, attended: true });
    return { status: 204 };
  }

  const routes = {
    async "POST /{name}"({ request, params, caller }) {
      const agent = asAgent(backends.get(params.name, caller));
      const message = await read(request);
      const task = await tasks.start({ agent, message, caller, attended: true });
      return { status: 201, body: task.id };
    },
    async "GET /{name}/{id}"({ request, params: { id }, caller, signal }) {
      await tasks.get(id, caller);
      const after = Number(request.header("last-event-id")) || 0;
      return sseResponse(toWire(id, tasks.follow(id, caller, { after, signal })));
    },
    async "DELETE /{name}/{id}"({ params, caller }) {
      await tasks.cancel(params.id, caller);
      return { status: 204 };
    },
    async "POST /{name}/{id}/{questionId}"(call) {
      const { question } = await tasks.get(call.params.id, call.caller);
      if (question?.id !== call.params.questionId)
        throw new ProtoError("conflict", "That question is not open.");
      return answer(call, readAnswer(question, await read(call.request)));
    },
    "DELETE /{name}/{id}/{questionId}": (call) => answer(call, { kind: "declined" }),
  };
  return createHttpService({ routes, authenticate, close });
}

async function* toWire(id, events) {
  for await (const logged of events) {
    const event = asCallerSees(id, logged);
    const value = dataOf(event);
    if (value !== undefined)
      yield { id: `${event.seq}`, event: event.type, data: stringifyJson(value) };
  }
}

function dataOf(event) {
  switch (event.type) {
    case "text":
      return event.text;
    case "artifact":
      return { id: event.artifact.id, text: renderEvent(event), append: event.append };
    case "status":
      return event.message && textOf(event.message.parts);
    case "question":
      return exportQuestion(event.question);
    case "restart":
      return null;
    case "end":
      return { outcome: event.outcome, text: renderEvent(event), reason: describeEnding(event) };
  }
}
