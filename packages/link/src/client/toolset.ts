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
import type { Framing } from "../framing.js";
import * as schemas from "../schemas.js";
import { keepUnknown, toWire } from "../unknown.js";
import type { RemoteConfig } from "./config.js";
import { Remote } from "./remote.js";
import { Watches } from "./watches.js";

/** Presents what is served at an address as a toolset. No call is ever sent twice. */
export function connectToolset(
  framing: Framing,
  config: RemoteConfig,
  options: ConnectOptions = {},
): Connection<Toolset> {
  /** The calls that are under way, by their requests' ids. */
  const open = new Map<unknown, Context>();
  const watches = new Watches();
  const remote = new Remote(framing, config, options, {
    closed() {
      open.clear();
      watches.forget();
    },
    notification(method, params = {}) {
      const context = open.get(params.requestId);
      if (method === "proto.progress")
        context?.progress(validate(schemas.progress, params.progress, "progress"));
      else if (method === "proto.warning")
        context?.warn(validate(schemas.warning, params.warning, "warning"));
      else watches.hear(method, params);
    },
    async request({ method, params = {} }, { signal }) {
      if (method !== "proto.ask") throw RpcError.methodNotFound(method);
      const context = open.get(params.requestId);
      if (!context) throw new ProtoError("not_found", "The call that this is about has ended.");
      const question = validate(schemas.question, params.question, "question");
      keepUnknown(question, params.question, framing.protocol);
      return toWire(schemas.answer, await context.ask(question, { signal }), framing.protocol);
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
    let id: number | undefined;
    const onId = (given: number) => {
      id = given;
      open.set(id, context);
    };
    // A tool takes as long as it takes. Heartbeats tell whether its server is still there.
    const timeoutMs = method === "proto.tools.call" ? undefined : remote.timeoutMs;
    try {
      const whole = { canAsk, ...params, ...trace };
      return await remote.call(link, method, whole, result, { signal, timeoutMs, onId });
    } finally {
      if (!link.socket.closed) open.delete(id);
    }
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
    watch: (subject, listener, context) => watches.start(remote, subject, listener, context),
  });
}
