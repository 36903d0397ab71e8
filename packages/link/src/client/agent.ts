import {
  type Agent,
  type AgentEvent,
  type Connection,
  type ConnectOptions,
  type Context,
  type Message,
  ProtoError,
} from "@proto/core";
import { validate } from "@proto/wire";
import * as z from "zod";
import type { RemoteConfig } from "../config.js";
import { isUnknownMethod } from "../errors.js";
import type { Framing } from "../framing.js";
import { toWire } from "../unknown-fields.js";
import * as schemas from "../wire.js";
import { follow, handleSchema } from "./follow.js";
import { runPlainly } from "./plain.js";
import { type Opened, Remote } from "./remote.js";

const started = z.object({ taskId: z.string(), conversationId: z.string() });

/** Presents what is served at an address as an agent. */
export function connectAgent(
  framing: Framing,
  config: RemoteConfig,
  options: ConnectOptions = {},
): Connection<Agent> {
  const remote = new Remote(framing, config, options);
  return remote.connection<Agent>({
    async describe(context) {
      const { link } = await remote.shared(context?.signal);
      if (remote.plain) return { name: remote.name };
      const limits = { signal: context?.signal, timeoutMs: remote.timeoutMs };
      return remote
        .call(link, "proto.agent.describe", {}, schemas.agentDescription, limits)
        .catch((error) => {
          if (isUnknownMethod(error)) return { name: remote.name };
          throw error;
        });
    },
    run: (message, context) => remote.meter.stream(run(remote, message, context)),
    resume(given, answer, context) {
      const handle = validate(handleSchema, given, "handle");
      return remote.meter.stream(follow(remote, handle, context, answer));
    },
  });
}

async function* run(
  remote: Remote,
  message: Message,
  context: Context,
): AsyncGenerator<AgentEvent> {
  const opened = remote.plain ? undefined : await remote.shared(context.signal);
  context.signal.throwIfAborted();
  const task = opened && !remote.plain && (await start(remote, opened, message, context));
  if (!task) return yield* runPlainly(remote, message, context);

  const handle = { taskId: task.taskId, after: 0 };
  yield { type: "handle", handle };
  if (task.conversationId !== context.conversation?.state)
    yield { type: "conversation", state: task.conversationId };
  yield* follow(remote, handle, context);
}

/** Gives nothing if the target lacks our methods. It is not aborted: a cancel needs the task's id. */
async function start(remote: Remote, first: Opened, message: Message, context: Context) {
  const state = context.conversation?.state;
  const params = {
    // Many callers share this connection's key, and one's id must not find another's task.
    message: toWire(
      schemas.message,
      { ...message, id: crypto.randomUUID() },
      remote.framing.protocol,
    ),
    conversationId: typeof state === "string" ? state : undefined,
    ...context.trace,
  };
  const send = ({ link }: Opened) =>
    remote.call(link, "proto.task.start", params, started, { timeoutMs: remote.timeoutMs });
  try {
    return await send(first);
  } catch (error) {
    if (isUnknownMethod(error)) return undefined;
    if (!first.link.socket.closed) throw error;
  }
  // The message's id makes sending it again safe, but only to a server that would remember it.
  return remote
    .persist((opened) => {
      if (opened.instance === first.instance) return send(opened);
      const problem = `${remote.name} restarted before it acknowledged the message, which may have run.`;
      throw new ProtoError("backend_failed", problem);
    })
    .catch((error: ProtoError) => Promise.reject(error.afterDispatch()));
}
