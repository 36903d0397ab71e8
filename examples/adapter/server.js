import {
  asAgent,
  createMessage,
  describeEnding,
  exportQuestion,
  operatorNotice,
  ProtoError,
  readAnswer,
  renderEvent,
  stringifyJson,
} from "@proto/core";
import { withServeDefaults } from "@proto/tasks";
import { errorResponse, sseResponse } from "@proto/wire";

/** Presents backends to callers. The task engine keeps all state, so any node takes any request. */
export function serve(options) {
  const { backends, tasks, authenticate, limits, close } = withServeDefaults(options);

  async function respond(request) {
    const caller = await authenticate(request);
    const [, name, id, questionId] = request.path.split("/");
    const read = async () => createMessage(await request.text(limits.messageBytes));
    // `attended` says that a person reads the questions, who may therefore grant a permission.
    const answer = (answer) => tasks.answer(id, caller, { questionId, answer, attended: true });

    switch (`${request.method} ${questionId ? "question" : id ? "task" : "agent"}`) {
      case "POST agent": {
        const agent = asAgent(backends.get(name, caller));
        const task = await tasks.start({ agent, message: await read(), caller, attended: true });
        return { status: 201, body: task.id };
      }
      case "GET task": {
        await tasks.get(id, caller);
        const left = new AbortController();
        request.onDisconnect(() => left.abort());
        return sseResponse(toWire(id, tasks.follow(id, caller, { signal: left.signal })));
      }
      case "DELETE task":
        await tasks.cancel(id, caller);
        return { status: 204 };
      case "POST question": {
        const { question } = await tasks.get(id, caller);
        if (question?.id !== questionId) throw new ProtoError("conflict", "That is not open.");
        await answer(readAnswer(question, await read()));
        return { status: 204 };
      }
      case "DELETE question":
        await answer({ kind: "declined" });
        return { status: 204 };
      default:
        throw new ProtoError("not_found", "Nothing is served at this path.");
    }
  }

  return { handle: (request) => respond(request).catch(errorResponse), close };
}

async function* toWire(id, events) {
  const frame = (event, value) => ({ event, data: stringifyJson(value) });
  for await (const event of events) {
    const { type, question } = event;
    const text = question?.operatorOnly ? operatorNotice(id, question) : renderEvent(event);
    if (text) yield frame("text", text);
    else if (type === "question") yield frame("question", exportQuestion(question));
    if (type === "end") yield frame(event.outcome, describeEnding(event));
  }
}
