import {
  type Connection,
  type ConnectOptions,
  type Context,
  type JsonObject,
  ProtoError,
  type Toolset,
} from "@proto/core";
import { RpcError, validate } from "@proto/wire";
import type { ZodType } from "zod";
import type { RemoteConfig } from "../config.js";
import type { Framing } from "../framing.js";
import type { RpcHandlers } from "../link.js";
import { keepUnknown, toWire } from "../unknown-fields.js";
import * as schemas from "../wire.js";
import { Remote } from "./remote.js";
import { watch } from "./watch.js";

/** Presents what is served at an address as a toolset. No call is ever sent twice. */
export function connectToolset(
  framing: Framing,
  config: RemoteConfig,
  options: ConnectOptions = {},
): Connection<Toolset> {
  const remote = new Remote(framing, config, options, {
    request({ method }) {
      if (method !== "proto.ask") throw RpcError.methodNotFound(method);
      throw new ProtoError("not_found", "The call that this is about has ended.");
    },
  });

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
    const related = handlersFor(context, framing.protocol);
    const whole = { canAsk, ...params, ...trace };
    return await remote.call(link, method, whole, result, { signal, timeoutMs, related });
  }

  return remote.connection<Toolset>({
    describe: (context) => call("proto.toolset.describe", schemas.toolsetDescription, context),
    listTools: (context) => call("proto.tools.list", schemas.tools, context),
    callTool: ({ name, arguments: args }, context) =>
      remote.meter.call(() =>
        call("proto.tools.call", schemas.toolResult, context, { name, arguments: args }),
      ),
    listResources: (context) => call("proto.resources.list", schemas.resources, context),
    listResourceTemplates: (context) =>
      call("proto.resources.templates", schemas.resourceTemplates, context),
    readResource: ({ uri }, context) =>
      call("proto.resources.read", schemas.resourceContents, context, { uri }),
    listPrompts: (context) => call("proto.prompts.list", schemas.prompts, context),
    getPrompt: ({ name, arguments: args }, context) =>
      call("proto.prompts.get", schemas.promptResult, context, { name, arguments: args }),
    complete: ({ subject, argument, known }, context) =>
      call("proto.complete", schemas.completion, context, { subject, argument, known }),
    watch: (subject, listener, context) => watch(remote, subject, listener, context),
  });
}

/** Hands a call's context the progress, warnings and questions that the server sends during it. */
function handlersFor(context: Context, protocol: string): RpcHandlers {
  return {
    notification(method, params = {}) {
      if (method === "proto.progress")
        context.progress(validate(schemas.progress, params.progress, "progress"));
      else if (method === "proto.warning")
        context.warn(validate(schemas.warning, params.warning, "warning"));
    },
    async request({ method, params = {} }, { signal }) {
      if (method !== "proto.ask") throw RpcError.methodNotFound(method);
      const question = validate(schemas.question, params.question, "question");
      keepUnknown(question, params.question, protocol);
      return toWire(schemas.answer, await context.ask(question, { signal }), protocol);
    },
  };
}
