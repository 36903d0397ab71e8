// A gateway that serves real ports, as OpenClaw would: each delta holds all of the reply so far.
import {
  anonymous,
  collectOutput,
  createContext,
  createMessage,
  isFinished,
  outputParts,
  textOf,
} from "@proto/core";
import { said, scriptedGateway } from "./gateway.js";

const policy = { maxPayload: 65_536 };
const replyIn = (events) => textOf(outputParts(collectOutput(events)));

/** Its runs are tasks, so one that is started on the same store goes on with them. */
export async function serveAgent({ agents, tasks }) {
  const agent = { kind: "agent", name: "scripted", port: agents.scripted, approvals: "caller" };
  const runs = tasks.records("runs");
  const relayed = new Set();
  const approvals = new Map();
  const findRun = async (key) => (await runs.get(key)) ?? {};

  async function relay({ runId, sessionKey, taskId }) {
    if (relayed.has(runId)) return;
    relayed.add(runId);
    const chat = (state, fields) =>
      gateway.emit("chat", { runId, sessionKey, seq: 1, state, ...fields });
    const events = [];
    let sent = "";
    let pacing;
    function flush() {
      pacing = clearImmediate(pacing);
      const text = replyIn(events);
      const replace = !text.startsWith(sent);
      const deltaText = replace ? text : text.slice(sent.length);
      if (text !== sent) chat("delta", { deltaText, replace, message: said(text) });
      sent = text;
    }
    for await (const event of tasks.follow(taskId, anonymous)) {
      events.push(event);
      pacing ??= setImmediate(flush);
      if (event.type === "question") {
        const { id, text: command } = event.question;
        approvals.set(id, taskId);
        gateway.emit("exec.approval.requested", { id, request: { command, runId } });
      }
    }
    flush();
    const { outcome, error } = events.at(-1);
    if (outcome === "failed") chat("error", { errorMessage: error.message });
    else chat(outcome === "completed" ? "final" : "aborted");
  }

  /** A relay fails when its engine is closed. */
  const follow = (run) => void relay(run).catch(() => {});

  const script = {
    async "chat.send"({ message: text, sessionKey, idempotencyKey: runId }, usual) {
      const message = createMessage(text, { id: runId });
      const request = { agent, message, caller: anonymous, conversationId: sessionKey };
      const task = await tasks.start({ ...request, attended: true });
      const run = { runId, sessionKey, taskId: task.id };
      await Promise.all([runs.put(runId, run), runs.put(sessionKey, run)]);
      follow(run);
      return usual();
    },
    async "chat.abort"({ runId }, usual) {
      await tasks.cancel((await findRun(runId)).taskId, anonymous).catch(() => {});
      return usual();
    },
    async "agent.wait"({ runId }, usual) {
      const { taskId } = await findRun(runId);
      const task = taskId && (await tasks.get(taskId, anonymous));
      if (!task || !isFinished(task.state)) return usual();
      return { status: task.state === "completed" ? "ok" : "error", endedAt: task.updatedAt };
    },
    async "chat.history"({ sessionKey }, usual) {
      const run = await findRun(sessionKey);
      const { runId, taskId } = run;
      if (!taskId) return usual();
      follow(run);
      const events = await tasks.history(taskId, anonymous);
      const text = replyIn(events);
      if (events.at(-1).type !== "end") return { messages: [], inFlightRun: { runId, text } };
      return { messages: [{ ...said(text), stopReason: "stop", __openclaw: { runId } }] };
    },
    async "exec.approval.resolve"({ id, decision }, usual) {
      const answer =
        decision === "deny" ? { kind: "declined" } : { kind: "option", optionId: "go" };
      await tasks.answer(approvals.get(id), anonymous, { questionId: id, answer, attended: true });
      return usual();
    },
  };
  const gateway = await scriptedGateway(script, policy);
  return gateway;
}

export function serveTools({ tools }) {
  const toBlock = ({ text, bytes, mediaType }) =>
    bytes ? { type: "image", data: bytes, mimeType: mediaType } : { type: "text", text };
  const script = {
    async "tools.invoke"({ name: toolName, args }) {
      try {
        const call = { name: toolName, arguments: args };
        const { parts, isError } = await tools.scripted.callTool(call, createContext());
        return { ok: true, toolName, output: { content: parts.map(toBlock), isError } };
      } catch ({ code, message }) {
        return { ok: false, toolName, error: { code, message } };
      }
    },
  };
  return scriptedGateway(script, policy);
}
