import { randomUUID } from "node:crypto";
import {
  agentAsModel,
  type HttpResponse,
  isJsonObject,
  type JsonObject,
  modelAsAgent,
  ProtoError,
  stringifyJson,
} from "@proto/core";
import {
  checked,
  detailsOf,
  type Exchange,
  fileFrom,
  generate,
  newId,
  objectOf,
} from "@proto/models";
import { readChat } from "@proto/openai/chat";
import { httpStatus } from "@proto/wire";
import * as z from "zod";
import { fromNativeRequest } from "../from-wire/dashscope.js";
import { finishOf, PieceWriter, type Shape } from "../to-wire/reply.js";

const codes: Record<number, string> = {
  401: "InvalidApiKey",
  403: "AccessDenied",
  404: "ModelNotFound",
  429: "Throttling",
  503: "ServiceUnavailable",
  504: "RequestTimeOut",
};

export function toError(error: ProtoError, request_id: string = randomUUID()) {
  const status = error.code === "unsupported" ? 400 : httpStatus(error.code);
  const usual = codes[status] ?? (status < 499 ? "InvalidParameter" : "InternalError");
  const code = detailsOf(error).kind === "quota" ? "Arrearage" : usual;
  return { status, body: { code, message: error.message, request_id } };
}

/** The official SDK finds an error only without a space after the colon, and its status in `status:`. */
function shapeOf(isIncremental: boolean, fields: Shape["body"]): Shape {
  const request_id = randomUUID();
  return {
    isCumulative: !isIncremental,
    body: (...given) => ({ ...fields(...given), request_id }),
    frame: (body, number) =>
      `id:${number + 1}\nevent:result\n:HTTP_STATUS/200\ndata:${stringifyJson(body)}\n\n`,
    fail(error, number) {
      const { status, body } = toError(error, request_id);
      return `id:${number + 1}\nevent:error\n:HTTP_STATUS/${status}\nstatus:${status}\ndata:${stringifyJson(body)}\n\n`;
    },
  };
}

type Form = "text" | "message" | "multimodal";

export function generationWriter(form: Form, isIncremental = false): PieceWriter {
  const shape = shapeOf(isIncremental, ({ text, reasoning, calls }, end) => {
    const finish_reason = end ? finishOf(end) : "null";
    const {
      inputTokens = 0,
      outputTokens = 0,
      cacheReadTokens,
      reasoningTokens,
    } = end?.usage ?? {};
    const usage = {
      input_tokens: inputTokens,
      output_tokens: outputTokens,
      total_tokens: inputTokens + outputTokens,
      prompt_tokens_details: cacheReadTokens ? { cached_tokens: cacheReadTokens } : undefined,
      output_tokens_details: reasoningTokens ? { reasoning_tokens: reasoningTokens } : undefined,
    };
    if (form === "text") return { output: { text, finish_reason }, usage };
    const tool_calls = calls.map(({ index, id, ...held }) => ({
      index,
      id,
      type: "function",
      function: held,
    }));
    const message = {
      role: "assistant",
      content: form === "message" ? text : text ? [{ text }] : [],
      reasoning_content: reasoning,
      tool_calls: calls.length > 0 ? tool_calls : undefined,
    };
    return { output: { choices: [{ index: 0, finish_reason, message }] }, usage };
  });
  return new PieceWriter(shape);
}

function wantsStream({ http }: Exchange): boolean {
  return (
    http.header("x-dashscope-sse") === "enable" || http.header("accept") === "text/event-stream"
  );
}

export async function serveGeneration(exchange: Exchange, isMultimodal: boolean) {
  const body = await exchange.body();
  const { name, model } = exchange.find(body.model);
  const { request, losses } = readChat({
    ...fromNativeRequest(body),
    stream: wantsStream(exchange),
  });
  const { result_format, incremental_output, enable_thinking } = objectOf(body.parameters);
  // The form `text`, which is the default, has no place for a call or for reasoning.
  const isMessage = result_format === "message" || request.tools?.length || enable_thinking;
  const form = isMultimodal ? "multimodal" : isMessage ? "message" : "text";
  const writer = generationWriter(form, incremental_output === true);
  return generate(exchange, { name, model, request, losses, writer });
}

const addresses = z.array(z.string()).nullish();
const applicationSchema = z.object({
  input: z.object({
    session_id: z.string().max(256).nullish(),
    image_list: addresses,
    file_list: addresses,
    biz_params: z.custom<JsonObject>(isJsonObject, "expected an object").nullish(),
  }),
});
const inputKeys = new Set([
  "prompt",
  "messages",
  "history",
  "session_id",
  "image_list",
  "file_list",
  "biz_params",
]);

export function readApplication(body: JsonObject, stream: boolean) {
  const { input } = checked(applicationSchema, body);
  const { has_thoughts: _thoughts, ...chat } = fromNativeRequest({ ...body, model: "" });
  const { request, losses } = readChat({ ...chat, stream });
  losses.addOthers(objectOf(body.input), inputKeys);
  const { biz_params: data } = input;
  request.turns
    .at(-1)
    ?.parts.push(
      ...(input.image_list ?? []).map((url) => fileFrom(url, "image/*")),
      ...(input.file_list ?? []).map((url) => fileFrom(url, "application/octet-stream")),
      ...(data && Object.keys(data).length > 0 ? [{ type: "data" as const, data }] : []),
    );
  return { request, losses, session: input.session_id };
}

/** `rest` is `NAME/completion`. */
export async function serveApplication(exchange: Exchange, rest: string): Promise<HttpResponse> {
  const [, asked] = /^(.+)\/completion\/?$/.exec(rest) ?? [];
  if (!asked) throw new ProtoError("not_found", "There is no POST at this path.");
  const body = await exchange.body();
  let { name, model, isAgent } = exchange.find(asked);
  const { request, losses, session } = readApplication(body, wantsStream(exchange));

  // A caller that sends the history keeps it. Otherwise the session does, so a model becomes an agent.
  const { messages, history } = objectOf(body.input);
  const session_id = messages || history ? undefined : session || newId("");
  if (session_id) exchange.context.conversation = { id: session_id };
  if (session_id && !isAgent) {
    const { turns: _turns, stream: _stream, ...settings } = request;
    const port = modelAsAgent({ name, model, settings });
    model = agentAsModel({ kind: "agent", name, port }, exchange.serving.tasks);
  } else if (!isAgent && request.turns.at(-1)?.parts.some(({ type }) => type === "data")) {
    exchange.context.warn({ feature: "data", message: "A model is given data as JSON text." });
  }

  const { incremental_output, has_thoughts } = objectOf(body.parameters);
  const shape = shapeOf(incremental_output === true, ({ text, reasoning }, end) => {
    const thought = { action_type: "reasoning", thought: reasoning, response: reasoning };
    const { inputTokens: input_tokens, outputTokens: output_tokens } = end?.usage ?? {};
    return {
      output: {
        text,
        session_id,
        finish_reason: end ? finishOf(end) : "null",
        thoughts: has_thoughts && reasoning ? [thought] : undefined,
      },
      usage: { models: input_tokens ? [{ model_id: name, input_tokens, output_tokens }] : [] },
    };
  });
  return generate(exchange, { name, model, request, losses, writer: new PieceWriter(shape) });
}
