import {
  type Context,
  createContext,
  type Json,
  type JsonObject,
  type LoginOptions,
  ProtoError,
} from "@proto/core";
import { objectOf } from "@proto/core/internal";
import { validate } from "@proto/wire";
import { type EditorPeer, editorOf } from "../editor-peer.js";
import { cancelledElicitation } from "../to-wire/question.js";
import { setModeRequest, setOptionRequest } from "../wire.js";
import type { AgentConnection, RequestOptions } from "./agent-connection.js";
import type { Conversations } from "./conversations/conversations.js";
import type { Launcher } from "./launcher.js";
import type { Choice } from "./modes/modes.js";
import type { SessionOpener } from "./session/opener.js";

const loginMs = 5 * 60_000;

/** A login is the agent's, and so holds for everyone who uses it. */
export function mayLogIn({ peer, caller }: Context): boolean {
  const editor = editorOf(peer);
  return editor !== undefined && (editor.isLocal || caller.admin === true);
}

interface Parts {
  name: string;
  login?: string;
  launcher: Launcher;
  opener: SessionOpener;
  conversations: Conversations;
}

/** What only ACP has, for a caller that came by ACP too: logins, sessions, modes and extensions. */
export class Methods {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** A `sessionId` is given only for a session that began at the agent. Otherwise the context says. */
  async call(method: string, params: JsonObject = {}, context: Context): Promise<Json> {
    const { conversations, launcher, opener, name } = this.#parts;
    const editor = editorOf(context.peer);
    const refusal = new ProtoError(
      "unsupported",
      `"${name}" does not take "${method}" from this caller.`,
    );
    if (!editor) throw refusal;
    const sessionId =
      editor.isLocal && typeof params.sessionId === "string" ? params.sessionId : undefined;
    const elicit: RequestOptions["elicit"] = async (asked, signal) =>
      objectOf(editor.capabilities.elicitation)[`${asked.mode}`] == null
        ? cancelledElicitation
        : editor.request("elicitation/create", asked, { signal });
    const options = { signal: context.signal, elicit };
    const send = (agent: AgentConnection) => agent.request(method, params, options);

    switch (method) {
      case "initialize":
        // Without a conversation there is no workspace to start the agent in.
        if (launcher.workspaces || !mayLogIn(context)) return {};
        return this.#withAgent(context, async (agent) => handshakeFor(editor, agent));
      case "authenticate":
      case "logout":
        if (!mayLogIn(context)) throw refusal;
        return this.#withAgent(context, send);
      case "session/list":
        if (!editor.isLocal || launcher.workspaces) throw refusal;
        return this.#withAgent(context, async (agent) => (agent.can("list") ? send(agent) : {}));
      case "session/new":
      case "session/load":
      case "session/resume": {
        const wantsReplay = method === "session/load";
        return conversations.open(
          context,
          sessionId === undefined ? undefined : { sessionId, wantsReplay },
        );
      }
      case "session/close":
        return conversations.close(context).then(() => ({}));
      case "session/delete":
        return conversations.delete(context, sessionId).then(() => ({}));
      case "session/set_mode": {
        const { modeId: value, ...rest } = validate(setModeRequest, params, "params");
        return this.#choose({ value }, editor.isLocal ? rest : {}, context);
      }
      case "session/set_config_option": {
        const { configId, value, ...rest } = validate(setOptionRequest, params, "params");
        return this.#choose({ configId, value }, editor.isLocal ? rest : {}, context);
      }
      default:
        if (!opener.allowsExtension(method, editor)) throw refusal;
        if (!context.conversation) return this.#withAgent(context, send);
        return conversations.withSession(context, ({ agent, id }) =>
          agent.request(method, { ...params, sessionId: id }, options),
        );
    }
  }

  /** Makes the configured login, or the agent's only one. The agent keeps what comes of it. */
  async login({
    open,
    caller,
    signal = AbortSignal.timeout(loginMs),
  }: LoginOptions): Promise<void> {
    const { name, login } = this.#parts;
    if (caller !== undefined)
      throw new ProtoError("invalid_config", `"${name}" has one login for all its callers.`);
    await this.#withAgent(createContext({ signal }), (agent) => {
      const ids = ownLogins(agent).map(({ id }) => id);
      const methodId = login ?? (ids.length === 1 ? ids[0] : undefined);
      if (methodId === undefined || !ids.includes(methodId)) {
        const hint =
          ids.length > 0 ? `Set its "login" to one of: ${ids.join(", ")}.` : "Use its own command.";
        throw new ProtoError("invalid_config", `There is no login to make for "${name}". ${hint}`);
      }
      const elicit: RequestOptions["elicit"] = async ({ mode, url }) => {
        if (mode !== "url" || !/^https?:\/\/\S+$/.test(`${url}`)) return cancelledElicitation;
        await open(`${url}`);
        return { action: "accept" };
      };
      return agent.request("authenticate", { methodId }, { signal, elicit });
    });
  }

  #choose(choice: Choice, extra: JsonObject, context: Context): Promise<Json> {
    return this.#parts.conversations.withSession(context, async (session) => {
      session.modes.check(choice);
      const reply = await session.choose(choice, context.signal, extra);
      session.modes.remember(choice);
      return reply;
    });
  }

  async #withAgent(
    context: Context,
    work: (agent: AgentConnection) => Promise<Json>,
  ): Promise<Json> {
    const { agent, release } = await this.#parts.launcher.acquire(context);
    try {
      return await work(agent);
    } finally {
      release();
    }
  }
}

/** The logins that the agent carries out. For the others, an editor would run our command, not its. */
function ownLogins({ authMethods }: AgentConnection) {
  return authMethods.filter(({ type = "agent" }) => type === "agent");
}

/** What an editor can use of the agent's handshake. */
function handshakeFor({ isLocal }: EditorPeer, agent: AgentConnection): JsonObject {
  const { auth, mcpCapabilities, sessionCapabilities, _meta } = agent.capabilities;
  const { additionalDirectories, systemPrompt } = sessionCapabilities ?? {};
  const passedOn = {
    mcpCapabilities,
    sessionCapabilities: { additionalDirectories, systemPrompt },
    _meta,
  };
  return {
    authMethods: ownLogins(agent),
    agentCapabilities: {
      auth: auth?.logout ? { logout: auth.logout } : undefined,
      ...(isLocal && passedOn),
    },
  };
}
