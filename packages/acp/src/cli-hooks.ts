import { type CliHooks, isJsonObject, ProtoError } from "@proto/core";

export const cli: CliHooks = {
  probe: ({ url, headers }) =>
    /^wss?:/.test(url) ? { kind: "agent", settings: { url, headers } } : undefined,

  relay({ url, name, headers }) {
    if (name === undefined) return undefined;
    const socket = `${url.replace(/^http/i, "ws")}/acp/${encodeURIComponent(name)}`;
    // The far gateway decides for itself which modes and extensions its agent is open to.
    return { kind: "agent", settings: { url: socket, headers, modes: ["*"], extensions: ["*"] } };
  },

  // An ACP agent is described without being started, but an operator's editor may initialize it.
  async handshake(agent, context) {
    const editor = {
      protocol: "acp",
      capabilities: {},
      isLocal: false,
      connection: undefined,
      request: () => Promise.reject(new ProtoError("unsupported", "This is only a check.")),
      notify() {},
    };
    const caller = { ...context.caller, admin: true };
    const reply = await agent.native?.("initialize", {}, { ...context, caller, peer: editor });
    return isJsonObject(reply) && "agentCapabilities" in reply;
  },

  examples: { agent: ["coder: { protocol: acp, command: [node, agent.js], cwd: ../app }"] },
};
