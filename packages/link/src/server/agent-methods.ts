import { asAgent, createContext, type JsonObject, stringifyJson } from "@proto/core";
import { readTrace, validate } from "@proto/wire";
import * as z from "zod";
import { keepUnknown, toWire } from "../unknown-fields.js";
import * as wire from "../wire.js";
import { backendOf, type Method } from "./call.js";

/** What a batch of events holds at most, unless it is a single one. */
const batchBytes = 256 * 1024;

const named = z.object({ backend: z.string().optional() });
const start = named.extend({
  message: wire.message,
  conversationId: z.string().min(1).optional(),
});
const task = z.object({ taskId: z.string() });
const read = task.extend({ after: z.int().nonnegative().default(0) });
const reply = task.extend({ questionId: z.string(), answer: wire.answer });

/** The `Agent` port, whole. A run is a task, so none of these depends on the connection before. */
export const agentMethods: Record<string, Method> = {
  async "proto.agent.describe"(params, call) {
    const { port } = asAgent(backendOf(call, validate(named, params, "params").backend));
    const context = createContext({ caller: call.caller, signal: call.incoming.signal });
    return toWire(
      wire.agentDescription,
      await port.describe(context),
      call.server.framing.protocol,
    );
  },

  async "proto.task.start"(params, call) {
    const { backend, message, conversationId } = validate(start, params, "params");
    keepUnknown(message, params.message, call.server.framing.protocol);
    const started = await call.server.tasks.start({
      agent: asAgent(backendOf(call, backend)),
      message,
      conversationId,
      caller: call.caller,
      attended: false,
      trace: readTrace((name) => params[name]),
    });
    return { taskId: started.id, conversationId: started.conversationId };
  },

  // The caller asks for each batch, so a slow one holds nothing here and is never outrun.
  async "proto.task.events"(params, { server, caller, incoming: { signal } }) {
    const { tasks, limits, framing } = server;
    const { taskId, after } = validate(read, params, "params");
    const { seq: stored, question: open } = await tasks.get(taskId, caller);
    const events: JsonObject[] = [];
    let room = Math.min(batchBytes, limits.messageBytes / 2);
    for await (const event of tasks.follow(taskId, caller, { after, signal })) {
      const isClosed =
        event.type === "question" && event.seq <= stored && event.question.id !== open?.id;
      if (event.type !== "message" && event.type !== "native" && !isClosed) {
        const sent = { ...toWire(wire.event, event, framing.protocol), seq: event.seq };
        room -= Buffer.byteLength(stringifyJson(sent));
        if (room < 0 && events.length > 0) break;
        events.push(sent);
      }
      if (events.length > 0 && event.seq >= stored) break;
    }
    signal.throwIfAborted();
    return { events };
  },

  async "proto.task.answer"(params, { server, caller }) {
    const { taskId, ...given } = validate(reply, params, "params");
    keepUnknown(given.answer, params.answer, server.framing.protocol);
    const { state } = await server.tasks.answer(taskId, caller, { ...given, attended: false });
    return { state };
  },

  async "proto.task.cancel"(params, { server, caller }) {
    const { state } = await server.tasks.cancel(validate(task, params, "params").taskId, caller);
    return { state };
  },
};
