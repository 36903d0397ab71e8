import { randomUUID } from "node:crypto";
import type { Agent, AgentEvent, Connection, ConnectOptions, Context, Message } from "@proto/core";
import { validate } from "@proto/wire";
import type { OpenClawConfig } from "../config.js";
import { checkAttachments, checkDirectives, toPrompt } from "../to-wire.js";
import { Gateway } from "./gateway.js";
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
  const gateway = new Gateway(config, options, access);

  async function* run(message: Message, context: Context): AsyncGenerator<AgentEvent> {
    const prompt = toPrompt(message.parts, (warning) => context.warn(warning));
    checkDirectives(prompt);
    const socket = await gateway.connect(context.signal);
    checkAttachments(prompt, socket.hello);
    const agent = await gateway.findAgent(socket, context.signal);
    const runId = randomUUID();
    const sessionKey = gateway.sessionKey(agent.id, context, context.conversation?.id ?? runId);
    yield* new Run(gateway, { sessionKey, runId }, context).start(socket, prompt);
  }

  return gateway.present<Agent>({
    async describe(context) {
      const socket = await gateway.connect(context?.signal);
      const { id, name, identity } = await gateway.findAgent(socket, context?.signal);
      return {
        name: gateway.name,
        description: `The OpenClaw agent ${identity?.name ?? name ?? id}.`,
        version: socket.hello?.server.version,
        inputModes: ["text/plain", "*/*"],
        outputModes: ["text/plain"],
      };
    },
    run,
    async *resume(stored, answer, context) {
      const handle = validate(handleSchema, stored, "handle");
      yield* new Run(gateway, handle, context).resume(handle.approval, answer);
    },
  });
}
