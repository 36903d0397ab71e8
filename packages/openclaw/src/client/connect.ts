import { randomUUID } from "node:crypto";
import type { Agent, AgentEvent, Connection, ConnectOptions, Context, Message } from "@proto/core";
import type { OpenClawConfig } from "../config.js";
import { read } from "../errors.js";
import { checkAttachments, checkDirectives, toPrompt } from "../to-wire.js";
import { Client } from "./gateway.js";
import { handleSchema, Run } from "./run.js";

const access = {
  scopes: ["operator.read", "operator.write", "operator.approvals"],
  caps: ["tool-events", "exec-approvals"],
};

/** An agent of an OpenClaw Gateway. Each conversation is a session there. */
export function connectOpenClaw(
  config: OpenClawConfig,
  options: ConnectOptions = {},
): Connection<Agent> {
  const client = new Client(config, options, access);

  async function* run(message: Message, context: Context): AsyncGenerator<AgentEvent> {
    const prompt = toPrompt(message.parts, (warning) => context.warn(warning));
    checkDirectives(prompt);
    const link = await client.connect(context.signal);
    checkAttachments(prompt, link.hello);
    const agent = await client.findAgent(link, context.signal);
    const runId = randomUUID();
    const sessionKey = client.sessionKey(agent.id, context, context.conversation?.id ?? runId);
    yield* new Run(client, { sessionKey, runId }, context).start(link, prompt);
  }

  return client.present<Agent>({
    async describe(context) {
      const link = await client.connect(context?.signal);
      const { id, name, identity } = await client.findAgent(link, context?.signal);
      return {
        name: client.name,
        description: `The OpenClaw agent ${identity?.name ?? name ?? id}.`,
        version: link.hello?.server.version,
        inputModes: ["text/plain", "*/*"],
        outputModes: ["text/plain"],
      };
    },
    run: (message, context) => client.meter.stream(run(message, context)),
    async *resume(stored, answer, context) {
      const handle = read(handleSchema, stored, "The handle", "invalid_request");
      yield* client.meter.stream(new Run(client, handle, context).resume(handle.approval, answer));
    },
  });
}
