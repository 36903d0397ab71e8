import { isApproval, type JsonObject, type Question, renderAnswer, textOf } from "@proto/core";
import { toParts } from "../from-wire.js";
import type { ChatMessage } from "../wire.js";
import type { TurnScope } from "./turn-scope.js";

/** Puts AutoGen's human input and its approval of code to the caller. */
export function questionCalls({ transcript, context }: TurnScope) {
  let execution = "";

  return {
    async askHuman({ speaker, messages }: { speaker: string; messages: ChatMessage[] }) {
      const last = messages.at(-1);
      const said = last ? `${textOf(toParts(last.content, last.source))}\n\n` : "";
      const answer = await context.ask({ kind: "text", text: `${said}Your reply, as ${speaker}:` });
      return answer.kind === "declined" ? {} : { text: renderAnswer(answer) };
    },

    async approve({ speaker, code }: { speaker: string; code: string }): Promise<JsonObject> {
      const id = crypto.randomUUID();
      execution = id;
      const action = { id, title: `${speaker}: run code`, kind: "execute", input: { code } };
      const question: Question = {
        kind: "permission",
        text: `Let ${speaker} run this code, with no sandbox?\n${code}`,
        action,
        options: [
          { id: "allow", label: "Allow", effect: "allow_once" },
          { id: "reject", label: "Reject", effect: "reject_once" },
        ],
      };
      transcript.events.push({ type: "tool", activity: { ...action, status: "pending" } });
      const approved = isApproval(question, await context.ask(question));
      if (approved) transcript.events.push({ type: "tool", activity: { id, status: "running" } });
      return { approved };
    },

    executed({ exitCode, output }: { exitCode: number; output: string }): void {
      const status = exitCode === 0 ? "completed" : "failed";
      const activity = { id: execution, status, output: toParts(output) } as const;
      transcript.events.push({ type: "tool", activity });
    },
  };
}
