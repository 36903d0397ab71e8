import { fileURLToPath } from "node:url";
import {
  anonymous,
  collectOutput,
  createBackends,
  createContext,
  createMessage,
  parseJson,
  stringifyJson,
} from "@proto/core";
import { onTestFinished } from "vitest";
import { installPython } from "../../testing/interop/python.js";
import { connectAutogen } from "../src/index.js";

export const python = await installPython(
  "autogen",
  fileURLToPath(new URL("requirements.txt", import.meta.url)),
);

/** A model that gives these replies in order: each a text, or a list of events. */
export function scripted(...replies) {
  const requests = [];
  return {
    requests,
    async *generate(request) {
      const reply = replies[requests.push(structuredClone(request)) - 1];
      if (reply instanceof Error) throw reply;
      yield* Array.isArray(reply) ? reply : [{ type: "text", text: reply }];
      yield { type: "end", reason: "stop" };
    },
  };
}

export const calls = (name, args = {}) => ({ type: "tool-call", id: "1", name, arguments: args });

export function connect(config, ports = {}, options = {}) {
  const all = createBackends(ports).list(anonymous);
  const backend = (name) => all.find((one) => one.name === name);
  const connection = connectAutogen({ python, ...config }, { name: "team", backend, ...options });
  onTestFinished(() => connection.close());
  return connection;
}

/** One turn. Its `conversation` is for the next, with the state as a store would give it back. */
export async function turn({ port }, content, { onEvent, ...fields } = {}) {
  const events = [];
  const warnings = [];
  const conversation = { id: crypto.randomUUID(), ...fields.conversation };
  const context = createContext({ ...fields, conversation, warn: (one) => warnings.push(one) });
  for await (const event of port.run(createMessage(content), context)) {
    events.push(event);
    onEvent?.(event);
  }
  const stored = events.findLast(({ type }) => type === "conversation")?.state;
  const state = stored && parseJson(stringifyJson(stored));
  return { ...collectOutput(events), events, warnings, conversation: { ...conversation, state } };
}

export const fenced = (code) => `\`\`\`python\n${code}\n\`\`\``;
