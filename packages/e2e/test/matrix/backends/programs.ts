// Backends that the gateway starts anew for each turn.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { messages } from "../blocks.js";
import { python } from "../callers/python.js";
import { contentOf, perform, question, receive } from "../stage.js";
import { upstream } from "./models.js";
import { command, freshSocket, relay } from "./stdio.js";

export async function claudeCode() {
  const settings = await command((socket, args) => {
    const session_id = args.find((arg) => /^--(resume|session-id)=/.test(arg)).split("=")[1];
    const print = (line) => socket.write(`${JSON.stringify(line)}\n`);
    const say = (text) =>
      print({
        type: "stream_event",
        event: { type: "content_block_delta", delta: { type: "text_delta", text } },
      });
    const answer = Promise.withResolvers();
    function ask() {
      const questions = [
        { question: question.text, options: question.options.map((label) => ({ label })) },
      ];
      const request = {
        subtype: "can_use_tool",
        tool_name: "AskUserQuestion",
        input: { questions },
      };
      print({ type: "control_request", request_id: "1", request });
      return answer.promise;
    }
    let act;
    createInterface({ input: socket })
      .on("error", () => {})
      .on("line", async (line) => {
        const { message, request, request_id, response } = JSON.parse(line);
        if (["initialize", "apply_flag_settings"].includes(request?.subtype)) {
          const result = {
            subtype: "success",
            request_id,
            response: { current_permission_mode: "default" },
          };
          print({ type: "control_response", response: result });
        }
        if (request?.subtype === "interrupt") act?.stop();
        if (response) answer.resolve(response.response.updatedInput?.answers[question.text]);
        if (!message) return;
        act = receive({ ...contentOf(message.content, messages.read), conversation: session_id });
        print({ type: "system", subtype: "init", session_id });
        try {
          await perform(act, { say, ask });
          say(act.text);
          print({ type: "result", subtype: "success", is_error: false, result: act.text });
        } catch (error) {
          print({ type: "result", subtype: "success", is_error: true, result: error.message });
        }
      });
  });
  return { protocol: "claude-cli", ...settings };
}

/** Importing AutoGen takes a second, so it is done once, and each turn's sidecar is a fork. */
export async function autogen() {
  const socket = freshSocket();
  const script = fileURLToPath(new URL("fork.py", import.meta.url));
  const sidecar = fileURLToPath(new URL("../../../../autogen/python", import.meta.url));
  const parent = spawn(await python("autogen"), ["-B", script, socket], {
    env: { PYTHONPATH: sidecar },
    stdio: ["ignore", "pipe", "ignore"],
  });
  onTestFinished(() => void parent.kill());
  await once(parent.stdout, "data");
  const team = { protocol: "autogen", python: relay, env: { SOCKET: socket }, model: "brain" };
  return {
    ...team,
    members: { assistant: {} },
    maxTurns: 1,
    beside: {
      models: { brain: await upstream("chat")() },
      question: { ...team, members: { assistant: {}, person: { human: true } }, maxTurns: 3 },
    },
  };
}
