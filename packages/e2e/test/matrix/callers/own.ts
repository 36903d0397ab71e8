// For the protocols that have no SDK, the adapter's own client.
import { createRegistry } from "@proto/all";
import {
  collectOutput,
  createContext,
  createMessage,
  describeEnding,
  outputParts,
  ProtoError,
  readAnswer,
  renderEvent,
  textOf,
} from "@proto/core";
import { neutral } from "../blocks.js";
import { settingsFor } from "../gateway.js";
import { contentOf } from "../stage.js";
import { contentFor, toolCall } from "./agents.js";

const registry = createRegistry();

export const ownClient = (protocol) => async (gateway, target) => {
  const { connect } = await registry.get(protocol);
  const settings = settingsFor(protocol, gateway, target.name);
  const agent = connect.agent(settings);
  const toolset = target.kind === "toolset" ? connect.toolset?.(settings) : undefined;

  async function run(sent, context) {
    const events = [];
    const message = createMessage(neutral.write(contentFor(target, sent)));
    for await (const event of agent.port.run(message, context)) {
      events.push(event);
      if (event.type === "conversation") context.conversation.state = event.state;
      sent.onOutput?.(renderEvent(event) || textOf(event.message?.parts ?? []));
    }
    const output = collectOutput(events);
    if (output.ending.outcome !== "completed") throw new Error(describeEnding(output.ending));
    return contentOf(outputParts(output), neutral.read);
  }

  async function call(sent, context) {
    const { tool: name, arguments: given } = toolCall(sent);
    const { parts, structured, isError } = await toolset.port.callTool(
      { name, arguments: given },
      context,
    );
    if (isError) throw new Error(textOf(parts));
    return { ...contentOf(parts, neutral.read), data: [structured] };
  }

  const begin =
    (conversation = { id: crypto.randomUUID() }) =>
    async (sent) => {
      const cancel = new AbortController();
      const warnings = [];
      sent.cancelAt?.then(() => cancel.abort(new ProtoError("cancelled", "Stop.")));
      const context = createContext({
        conversation,
        signal: cancel.signal,
        ask: async (question) =>
          readAnswer(question, createMessage(sent.onQuestion(question.text))),
        progress: ({ message }) => sent.onOutput?.(message),
        warn: ({ message }) => warnings.push(message),
      });
      try {
        // Only a message has a place for a file.
        return { ...(await (toolset && !sent.file ? call : run)(sent, context)), warnings };
      } catch (error) {
        if (!cancel.signal.aborted) throw error;
        return { isCancelled: true };
      }
    };
  return { begin, close: () => Promise.all([agent.close(), toolset?.close()]) };
};
