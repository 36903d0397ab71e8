import { createContext, createMessage } from "@proto/core";
import { expect, onTestFinished } from "vitest";
import { connectOpenClaw } from "../src/index.js";

export const soon = (read) => expect.poll(read, { interval: 2 });

export function connect({ url, directory }, config = {}, how = connectOpenClaw) {
  const connection = how({ url, token: "secret", ...config }, { directory, name: "claw" });
  onTestFinished(() => connection.close());
  return connection;
}

/** Reads a run. What is returned fills in as it goes, and `done` has its ending or its error. */
export function watch(begin, fields = {}) {
  const controller = new AbortController();
  const turn = { text: "", events: [], questions: [], warnings: [] };
  const context = createContext({
    signal: controller.signal,
    warn: ({ feature }) => turn.warnings.push(feature),
    ask: (question, { signal }) =>
      new Promise((answer) => turn.questions.push({ ...question, signal, answer })),
    ...fields,
  });
  turn.stop = (reason) => controller.abort(reason);
  turn.done = (async () => {
    for await (const event of begin(context)) {
      if (event.type === "handle") turn.handle = JSON.parse(JSON.stringify(event.handle));
      else if (event.type === "text") turn.text += event.text;
      else turn.events.push(event);
      if (event.type === "restart") turn.text = "";
    }
    return turn.events.at(-1);
  })().catch((error) => error);
  return turn;
}

export const start = ({ port }, content = "hi", fields = {}) =>
  watch((context) => port.run(createMessage(content), context), fields);
