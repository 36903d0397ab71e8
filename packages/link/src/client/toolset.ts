import { type Context, type JsonObject, ProtoError, type Toolset } from "@proto/core";
import { RpcError, type RpcRequest, validate } from "@proto/wire";
import type { ZodType } from "zod";
import type { RpcHandlers } from "../link.js";
import { keepUnknown, toWire } from "../unknown-fields.js";
import * as wire from "../wire.js";
import type { Remote } from "./remote.js";
import { watch } from "./watch.js";

export function remoteToolset(remote: Remote): Toolset {
  async function call<Result>(
    method: string,
    result: ZodType<Result>,
    context: Context,
    params?: JsonObject,
  ): Promise<Result> {
    const { signal, canAsk, trace } = context;
    const { link } = await remote.shared(signal);
    // A tool takes as long as it takes. Heartbeats tell whether its server is still there.
    const timeoutMs = method === "proto.tools.call" ? undefined : remote.timeoutMs;
    const related = handlersFor(context, remote.framing.protocol);
    const whole = { canAsk, ...params, ...trace };
    return await remote.call(link, method, whole, result, { signal, timeoutMs, related });
  }

  return {
    describe: (context) => call("proto.toolset.describe", wire.toolsetDescription, context),
    listTools: (context) => call("proto.tools.list", wire.tools, context),
    callTool: ({ name, arguments: args }, context) =>
      call("proto.tools.call", wire.toolResult, context, { name, arguments: args }),
    listResources: (context) => call("proto.resources.list", wire.resources, context),
    listResourceTemplates: (context) =>
      call("proto.resources.templates", wire.resourceTemplates, context),
    readResource: ({ uri }, context) =>
      call("proto.resources.read", wire.resourceContents, context, { uri }),
    listPrompts: (context) => call("proto.prompts.list", wire.prompts, context),
    getPrompt: ({ name, arguments: args }, context) =>
      call("proto.prompts.get", wire.promptResult, context, { name, arguments: args }),
    complete: ({ subject, argument, known }, context) =>
      call("proto.complete", wire.completion, context, { subject, argument, known }),
    watch: (subject, listener, context) => watch(remote, subject, listener, context),
  };
}

/** Hands a call's context the progress, warnings and questions that the server sends during it. */
function handlersFor(context: Context, protocol: string): RpcHandlers {
  return {
    notification(method, params = {}) {
      if (method === "proto.progress")
        context.progress(validate(wire.progress, params.progress, "progress"));
      else if (method === "proto.warning")
        context.warn(validate(wire.warning, params.warning, "warning"));
    },
    async request({ method, params = {} }, { signal }) {
      if (method !== "proto.ask") throw RpcError.methodNotFound(method);
      const question = validate(wire.question, params.question, "question");
      keepUnknown(question, params.question, protocol);
      return toWire(wire.answer, await context.ask(question, { signal }), protocol);
    },
  };
}

/** Answers a request of the server's that is about no open call. */
export function refuseUnrelated({ method }: RpcRequest): never {
  if (method !== "proto.ask") throw RpcError.methodNotFound(method);
  throw new ProtoError("not_found", "The call that this is about has ended.");
}
