// The schemas that our descriptors publish.
import type { JsonObject } from "@proto/core";

const string = { type: "string" };
const object = { type: "object" };
const shape = (properties: JsonObject, required: string[] = []) => ({
  ...object,
  properties,
  required,
});
const list = (items: JsonObject) => ({ type: "array", items });

const block = shape(
  {
    type: { ...string, description: "text, data or file" },
    text: string,
    data: {},
    name: string,
    mime_type: string,
    base64: string,
    url: string,
  },
  ["type"],
);

/** By this title a client knows that the agent behind it takes every kind of part. */
export const inputTitle = "proto/input";

export const input = {
  title: inputTitle,
  description: "Give message or messages. Any other object reaches the agent as data.",
  ...shape({
    message: string,
    messages: list(shape({ role: string, content: { anyOf: [string, list(block)] } }, ["content"])),
  }),
};

export const output = {
  description: "The reply's text, its last data and its files.",
  ...shape({ text: string, data: {}, files: list(block), notice: string }, ["text"]),
};

export const config = { ...object, description: "This agent has no settings, and reads none." };

export const update = shape(
  {
    type: { enum: ["text", "thought", "tool", "artifact", "status", "warning", "restart", "end"] },
  },
  ["type"],
);

const options = list(shape({ id: string, label: string, effect: string }, ["id", "label"]));
const option = { ...string, description: "An option's id or label." };

const interrupt = (type: string, payload: JsonObject, answer: JsonObject) => {
  const ids = { interrupt_type: { const: type }, question_id: string };
  return {
    interrupt_type: type,
    interrupt_payload: shape({ ...ids, text: string, ...payload }, [...Object.keys(ids), "text"]),
    resume_payload: shape({ ...ids, answer, declined: { type: "boolean" } }),
  };
};

export const interrupts = [
  interrupt("text", {}, string),
  interrupt("choice", { options }, option),
  interrupt("form", { schema: object }, object),
  interrupt("permission", { options, action: object }, option),
  interrupt("operator", {}, { ...string, description: "Only an operator may answer." }),
];
