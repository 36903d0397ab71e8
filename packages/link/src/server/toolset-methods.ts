import {
  type Context,
  checkAnswer,
  type Json,
  type JsonObject,
  onAbort,
  ProtoError,
  type Toolset,
  type ToolsetBackend,
  type ToolsetChange,
} from "@proto/core";
import { readTrace, validate } from "@proto/wire";
import type { ZodType } from "zod";
import { clipName } from "../names.js";
import { keepUnknown, restoreUnknown, toWire } from "../unknown-fields.js";
import * as schemas from "../wire.js";
import { backendOf, type Call, type Method } from "./call.js";

function toolsetOf({ backend: named }: JsonObject, call: Call): ToolsetBackend {
  if (named !== undefined && typeof named !== "string")
    throw new ProtoError("invalid_request", "Invalid params at backend: expected a string");
  const backend = backendOf(call, named);
  if (backend.kind === "toolset") return backend;
  throw new ProtoError("not_found", `"${backend.name}" is not a toolset.`);
}

function method<Result extends Json>(
  result: ZodType<Result>,
  work: (port: Toolset, context: Context, params: JsonObject, name: string) => unknown,
): Method {
  return async (params, call) => {
    const backend = toolsetOf(params, call);
    const given = await work(backend.port, contextOf(params, call), params, backend.name);
    if (given === undefined)
      throw new ProtoError("unsupported", `"${backend.name}" does not offer that.`);
    const parsed = validate(result, given, `result from "${backend.name}"`, "backend_failed");
    return restoreUnknown(parsed, given, call.site.framing.protocol);
  };
}

/**
 * Stays open while it reports changes. It returns when the backends, or who may use them, may have
 * changed: the caller then asks again, and so is never left watching what has gone.
 */
const watch: Method = async (params, call) => {
  const { site, link, incoming } = call;
  const { port } = toolsetOf(params, call);
  const subject = validate(schemas.watchRequest, params, "params");
  const tell = (method: string, fields?: JsonObject) =>
    link.notify(
      method,
      { requestId: incoming.id, ...fields },
      { target: clipName(incoming.header.source) },
    );
  const report = (change: ToolsetChange) =>
    tell("proto.change", { change: toWire(schemas.change, change, site.framing.protocol) });

  const over = new AbortController();
  const end = () => over.abort(new ProtoError("cancelled", "The watch has ended."));
  const releases = [site.backends.watch?.(end), onAbort(incoming.signal, end)];
  try {
    await port.watch?.(subject, report, { ...contextOf(params, call), signal: over.signal });
    tell("proto.watching");
    await new Promise((resolve) => onAbort(over.signal, () => resolve(undefined)));
    return {};
  } finally {
    end();
    for (const release of releases) release?.();
  }
};

/** The `Toolset` port. These calls are not stored, and end with their connection. */
export const toolsetMethods: Record<string, Method> = {
  "proto.toolset.describe": method(
    schemas.toolsetDescription,
    (port, context, _params, name) => port.describe?.(context) ?? { name },
  ),
  "proto.toolset.watch": watch,
  "proto.tools.list": method(schemas.tools, (port, context) => port.listTools(context)),
  "proto.tools.call": method(schemas.toolResult, (port, context, params) =>
    port.callTool(validate(schemas.toolCall, params, "params"), context),
  ),
  "proto.resources.list": method(
    schemas.resources,
    (port, context) => port.listResources?.(context) ?? [],
  ),
  "proto.resources.templates": method(
    schemas.resourceTemplates,
    (port, context) => port.listResourceTemplates?.(context) ?? [],
  ),
  "proto.resources.read": method(schemas.resourceContents, (port, context, params) =>
    port.readResource?.(validate(schemas.resourceRequest, params, "params"), context),
  ),
  "proto.prompts.list": method(
    schemas.prompts,
    (port, context) => port.listPrompts?.(context) ?? [],
  ),
  "proto.prompts.get": method(schemas.promptResult, (port, context, params) =>
    port.getPrompt?.(validate(schemas.promptRequest, params, "params"), context),
  ),
  "proto.complete": method(
    schemas.completion,
    (port, context, params) =>
      port.complete?.(validate(schemas.completionRequest, params, "params"), context) ?? {
        values: [],
      },
  ),
};

function contextOf(params: JsonObject, { site, caller, link, incoming }: Call): Context {
  const { id: requestId, signal } = incoming;
  const target = clipName(incoming.header.source);
  const canAsk = params.canAsk === true;
  return {
    caller,
    signal,
    canAsk,
    trace: readTrace((name) => params[name]),
    progress(progress) {
      // The next report outdates this one, so a caller that is behind does without it.
      if (!link.socket.isBehind) link.notify("proto.progress", { requestId, progress }, { target });
    },
    warn(warning) {
      site.logger.warn({ feature: warning.feature }, warning.message);
      link.notify("proto.warning", { requestId, warning }, { target });
    },
    async ask(asked, options) {
      if (!canAsk) return { kind: "declined" };
      const question = toWire(schemas.question, asked, site.framing.protocol);
      const stop = options?.signal ? AbortSignal.any([signal, options.signal]) : signal;
      const reply = await link.request(
        "proto.ask",
        { requestId, question },
        { target, signal: stop },
      );
      const answer = validate(schemas.answer, reply, "answer");
      return checkAnswer(question, keepUnknown(answer, reply, site.framing.protocol));
    },
  };
}
