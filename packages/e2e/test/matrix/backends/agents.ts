// Backends of the protocols that have no SDK to serve with.
import { Channel, defineAgent, defineToolset, renderAnswer } from "@proto/core";
import { onTestFinished } from "vitest";
import { scriptedGateway } from "../../../../openclaw/test/gateway.js";
import { mcp, neutral } from "../blocks.js";
import { settingsFor, startGateway } from "../gateway.js";
import { contentOf, perform, question, receive } from "../stage.js";

const options = question.options.map((id) => ({ id, label: id }));

const meansOf = ({ signal, ask }) => ({
  signal,
  ask: async () => renderAnswer(await ask({ kind: "choice", text: question.text, options })),
});

const agent = defineAgent({ name: "agent" }, async function* ({ parts }, context) {
  const act = receive({ ...contentOf(parts, neutral.read), conversation: context.conversation.id });
  const said = new Channel();
  perform(act, { ...meansOf(context), say: (text) => said.push(text) }).then(
    () => said.close(),
    (error) => said.close(error),
  );
  yield* said;
  yield act.text;
  const others = neutral.write(act).slice(1);
  if (others.length > 0)
    yield { type: "artifact", artifact: { id: "result", parts: others }, last: true };
});

const tools = defineToolset({
  work: {
    async call({ text, data }, context) {
      const act = receive({ text, data: [data] });
      await perform(act, { ...meansOf(context), say: (message) => context.progress({ message }) });
      return { parts: neutral.write({ ...act, data: undefined }), structured: act.data };
    },
  },
});

/** A second gateway, for the adapter's own server. */
export const ownServer =
  (protocol, name = "agent") =>
  async () => {
    const server = await startGateway({ agents: { agent }, tools: { tools } });
    onTestFinished(server.close);
    return { protocol, ...settingsFor(protocol, server, name) };
  };

const openClawSettings = ({ url, directory }) => ({
  protocol: "openclaw",
  url,
  token: "secret",
  identity: `${directory}/identity.json`,
});

const policy = { maxPayload: 65_536, maxBufferedBytes: 65_536 };

export async function openClaw() {
  const acts = new Map();
  const decisions = new Map();
  async function play({ message: text, attachments = [], sessionKey, idempotencyKey: id }) {
    const files = attachments.map(({ mimeType, content }) => ({
      mediaType: mimeType,
      bytes: content,
    }));
    const act = receive({ text, files, conversation: sessionKey });
    acts.set(id, act);
    const run = await gateway.run(gateway.got("chat.send").length - 1);
    const ask = () =>
      new Promise((resolve) => {
        const approval = run.approval(id);
        approval.request.command = question.text;
        decisions.set(id, resolve);
        gateway.emit("exec.approval.requested", approval);
      });
    await perform(act, { ask, say: run.say }).then(
      () => (act.isStopped ? run.chat("aborted") : run.end((act.first ?? "") + act.text)),
      ({ message }) => run.chat("error", { errorMessage: message }),
    );
  }
  const also = (act) => (params, usual) => {
    act(params);
    return usual();
  };
  const script = {
    "chat.send": also(play),
    "chat.abort": also(({ runId }) => acts.get(runId).stop()),
    "exec.approval.resolve": also(({ id, decision }) => decisions.get(id)(decision)),
  };
  const gateway = await scriptedGateway(script, policy);
  return openClawSettings(gateway);
}

export async function openClawTools() {
  const work = { id: "work", label: "Work", description: "", rawDescription: "", source: "core" };
  const groups = [{ id: "core", label: "Core", source: "core", tools: [work] }];
  const script = {
    "tools.effective": () => ({ agentId: "main", profile: "full", groups }),
    "tools.invoke"({ name: toolName, args: { text, data } }) {
      const act = receive({ text, data: [data] });
      if (act.gate) return undefined;
      if (act.failure)
        return { ok: false, toolName, error: { code: "internal_error", message: act.failure } };
      return { ok: true, toolName, output: { content: mcp.write(act), details: act.data } };
    },
  };
  return openClawSettings(await scriptedGateway(script, policy));
}
