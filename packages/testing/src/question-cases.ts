import assert from "node:assert/strict";
import { type Context, createMessage, type Question, readAnswer } from "@proto/core";
import type { PortCase } from "./port-case.js";
import { scriptedQuestions } from "./scripted.js";

const replies = [
  { kind: "text", reply: "Ada", expected: "answer: Ada" },
  { kind: "choice", reply: "Large", expected: "answer: l" },
  { kind: "form", reply: '{"city":"Oslo"}', expected: 'answer: {"city":"Oslo"}' },
  { kind: "permission", reply: "Skip this file", expected: "answer: skip" },
] as const;

/** `call` makes the scripted port ask a question of that kind, and returns what it then says. */
export function questionCases<Port>(
  call: (port: Port, kind: string, context: Partial<Context>) => Promise<string>,
): PortCase<Port>[] {
  const answered = replies.map(
    ({ kind, reply, expected }): PortCase<Port> => ({
      name: `a ${kind} question stays one, and its answer returns`,
      flag: "questions",
      async run({ port }) {
        const asked: Question[] = [];
        const ask: Context["ask"] = async (question) => {
          asked.push(question);
          return readAnswer(question, createMessage(reply));
        };
        assert.equal(await call(port, kind, { ask }), expected);
        assert.deepEqual(asked.map(essence), [essence(scriptedQuestions[kind])]);
      },
    }),
  );
  const declined: PortCase<Port> = {
    name: "a declined permission is not an approval",
    flag: "questions",
    async run({ port }) {
      const said = await call(port, "permission", { ask: async () => ({ kind: "declined" }) });
      assert.match(said, /^answer: (The question was declined\.|halt|skip)$/);
    },
  };
  return [...answered, declined];
}

function essence(question: Question) {
  const options = "options" in question ? question.options : [];
  return [question.kind, question.text, options.map(({ native: _native, ...option }) => option)];
}
