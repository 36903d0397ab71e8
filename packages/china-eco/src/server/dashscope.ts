import { agentAsModel, type HttpResponse, modelAsAgent } from "@proto/core";
import { objectOf } from "@proto/core/internal";
import { type Exchange, generate } from "@proto/models";
import { newId } from "@proto/models/internal";
import { readChat } from "@proto/openai/chat";
import { fromNativeRequest, readApplication } from "../from-wire/dashscope.js";
import { applicationWriter, generationWriter } from "../to-wire/dashscope.js";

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

export async function serveApplication(exchange: Exchange, asked?: string): Promise<HttpResponse> {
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

  const writer = applicationWriter(name, session_id, objectOf(body.parameters));
  return generate(exchange, { name, model, request, losses, writer });
}
