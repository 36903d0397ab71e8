import {
  type FilePart,
  type JsonObject,
  type Part,
  ProtoError,
  stringifyJson,
  type Tool,
  type Usage,
} from "@proto/core";
import { appendPiece } from "@proto/core/internal";
import { known } from "../errors.js";
import { toTurns } from "../from-wire.js";
import { toText } from "../to-wire.js";
import type { FunctionCall, LlmMessage, ToolSchema } from "../wire.js";
import type { TurnScope } from "./turn-scope.js";

type Request = {
  client: number;
  messages: LlmMessage[];
  tools: ToolSchema[];
  mayUseTools: boolean;
};

/** Answers AutoGen's model client from our models, and streams each reply as its speaker's. */
export function modelCalls({ plan, ports, transcript, context, state }: TurnScope) {
  const offered = new Map<number, Tool[]>();

  async function generate({ client, messages, tools, mayUseTools }: Request): Promise<JsonObject> {
    const { model, speaker, settings } = known(plan.clients[client]);
    // AutoGen leaves the tools out when it wants words, but a history with calls needs them.
    if (mayUseTools) offered.set(client, tools.map(toTool));
    const request = {
      ...settings,
      ...toTurns(messages, speaker, state.replies),
      tools: offered.get(client),
      toolChoice: mayUseTools ? undefined : ("none" as const),
    };
    const say = speaker ? transcript.begin(speaker) : undefined;
    const parts: Part[] = [];
    let usage: Usage | undefined;
    for await (const event of known(ports.models.get(model)).generate(request, context)) {
      if (event.type === "end") {
        if (event.reason === "other")
          throw new ProtoError("backend_failed", `"${model}" stopped early: ${event.detail}.`);
        if (event.reason === "length")
          context.warn({ feature: "length", message: `A reply of "${model}" was cut off.` });
        return toResult(parts, speaker, usage);
      }
      await transcript.ready;
      if (event.type === "usage") usage = event;
      else if (event.type === "tool-delta" || event.type === "frame") context.progress({});
      else if (event.type === "file") appendPiece(parts, show(event));
      else appendPiece(parts, event);
      if (event.type === "text") say?.(event.text);
      if (event.type === "reasoning" && event.text && speaker)
        transcript.events.push({ type: "thought", text: event.text });
    }
    throw new ProtoError("backend_failed", `"${model}" stopped before finishing its reply.`);
  }

  /** The caller gets the file, and the team its name. */
  function show(file: FilePart): Part {
    const artifact = { id: crypto.randomUUID(), parts: [file] };
    transcript.add({ type: "artifact", artifact, last: true });
    return { type: "text", text: toText([file], context.warn) };
  }

  function toResult(parts: Part[], speaker?: string, usage?: Usage): JsonObject {
    const text = parts.map((part) => (part.type === "text" ? part.text : "")).join("");
    const calls = parts
      .filter((part) => part.type === "tool-call")
      .map(
        (call): FunctionCall => ({
          // A model may use an id again, so AutoGen gets one that names this call alone.
          id: `call_${crypto.randomUUID().replaceAll("-", "")}`,
          name: call.name,
          arguments: call.unparsed ?? stringifyJson(call.arguments),
        }),
      );
    const result = {
      cached: false,
      usage: {
        prompt_tokens: usage?.inputTokens ?? 0,
        completion_tokens: usage?.outputTokens ?? 0,
      },
    };
    if (!calls[0]) {
      if (speaker) transcript.streamed(speaker, text);
      return { ...result, finish_reason: "stop", content: text };
    }
    state.replies[calls[0].id] = { speaker, parts };
    return { ...result, finish_reason: "function_calls", content: calls, thought: text || null };
  }

  return { generate };
}

function toTool({ name, description, parameters = { type: "object" } }: ToolSchema): Tool {
  return { name, description, inputSchema: parameters };
}
