import {
  type Agent,
  type AgentEvent,
  type Context,
  followRemote,
  type Message,
  ProtoError,
} from "@proto/core";
import { validate } from "@proto/wire";
import * as z from "zod";
import { isUnknownMethod } from "../errors.js";
import * as wire from "../wire.js";
import { followPlainTask, plainHandle, runPlainly } from "./plain.js";
import type { Remote } from "./remote.js";
import { LinkTask, taskHandle } from "./task.js";

const anyHandle = z.union([taskHandle, plainHandle]);

export function remoteAgent(remote: Remote): Agent {
  return {
    async describe(context) {
      const { link } = await remote.shared(context?.signal);
      if (remote.plain) return { name: remote.name };
      const limits = { signal: context?.signal, timeoutMs: remote.timeoutMs };
      return remote
        .call(link, "proto.agent.describe", {}, wire.agentDescription, limits)
        .catch((error) => {
          if (isUnknownMethod(error)) return { name: remote.name };
          throw error;
        });
    },
    run: (message, context) => run(remote, message, context),
    resume(given, answer, context) {
      const handle = validate(anyHandle, given, "handle");
      if ("prefix" in handle) return followPlainTask(remote, handle, context);
      return followRemote(new LinkTask(remote, context).resuming(handle, answer), context);
    },
  };
}

async function* run(
  remote: Remote,
  message: Message,
  context: Context,
): AsyncGenerator<AgentEvent> {
  const opened = remote.plain ? undefined : await remote.shared(context.signal);
  if (opened && !remote.plain) {
    try {
      return yield* followRemote(new LinkTask(remote, context).starting(opened, message), context);
    } catch (error) {
      // A peer behind a server of ours may lack our methods. Then nothing has run yet.
      if (!isUnknownMethod(error) || ProtoError.from(error).dispatched) throw error;
    }
  }
  yield* runPlainly(remote, message, context);
}
