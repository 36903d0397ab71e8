import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { toResponseInputItems } from "openai/lib/responses/ResponseInputItems";

// The official clients, each behind the same few functions. `read` gives a reply in the form that
// an upstream's script has it.

const schema = { type: "object", properties: { a: { type: "number" } } };
const endings = {
  stop: "stop",
  tool_calls: "calls",
  length: "length",
  content_filter: "refusal",
  end_turn: "stop",
  tool_use: "calls",
  max_tokens: "length",
  refusal: "refusal",
  max_output_tokens: "length",
};
const joined = (list, type, pick) =>
  list
    .filter((one) => one.type === type)
    .map(pick)
    .join("");
const openAiUsage = (usage, input, output) => ({
  input: usage[input],
  read: usage[`${input}_details`].cached_tokens,
  written: usage[`${input}_details`].cache_write_tokens,
  output: usage[output],
  reasoning: usage[`${output}_details`].reasoning_tokens,
});

const chat = (sdk) => ({
  body: (messages, tools = []) => ({
    messages,
    tools:
      tools[0] &&
      tools.map((name) => ({ type: "function", function: { name, parameters: schema } })),
  }),
  thinking: { reasoning_effort: "medium" },
  create: (body, options?) => sdk.chat.completions.create(body, options),
  async stream(body, options?) {
    const stream = sdk.chat.completions.stream(
      { ...body, stream_options: { include_usage: true } },
      options,
    );
    // The helper keeps only the last piece of a field that it does not know.
    let shown = "";
    stream.on("chunk", ({ choices }) => (shown += choices[0]?.delta.reasoning_content ?? ""));
    return { ...(await stream.finalChatCompletion()), shown };
  },
  read: ({ choices: [{ message, finish_reason }], usage, shown }) => ({
    reasoning: shown ?? message.reasoning_content ?? "",
    text: message.content ?? "",
    calls: (message.tool_calls ?? []).map(({ id, function: { name, arguments: text } }) => ({
      id,
      name,
      arguments: JSON.parse(text || "{}"),
    })),
    finish: endings[finish_reason],
    usage: openAiUsage(usage, "prompt_tokens", "completion_tokens"),
  }),
  replay: ({ choices: [{ message }] }) => [message],
  bare: ({
    choices: [
      {
        message: { role, content, tool_calls },
      },
    ],
  }) => [{ role, content, tool_calls }],
  results: (calls) =>
    calls.map(({ id, name }) => ({ role: "tool", tool_call_id: id, content: `from ${name}` })),
});

const responses = (sdk) => ({
  body: (input, tools = []) => ({
    input,
    store: false,
    include: ["reasoning.encrypted_content"],
    tools: tools.map((name) => ({ type: "function", name, parameters: schema, strict: false })),
  }),
  thinking: { reasoning: { effort: "medium", summary: "auto" } },
  create: (body, options?) => sdk.responses.create(body, options),
  stream: (body, options?) => sdk.responses.stream(body, options).finalResponse(),
  read({ output, incomplete_details, usage }) {
    const calls = output.filter(({ type }) => type === "function_call");
    return {
      reasoning: joined(output, "reasoning", ({ summary }) =>
        summary.map(({ text }) => text).join("\n\n"),
      ),
      text: joined(output, "message", ({ content }) => content[0].text),
      calls: calls.map(({ call_id: id, name, arguments: text }) => ({
        id,
        name,
        arguments: JSON.parse(text || "{}"),
      })),
      finish: endings[incomplete_details?.reason] ?? (calls[0] ? "calls" : "stop"),
      usage: openAiUsage(usage, "input_tokens", "output_tokens"),
    };
  },
  replay: ({ output }) => toResponseInputItems(output),
  bare: ({ output }) =>
    output.flatMap(({ type, content, call_id, name, arguments: text }) => {
      if (type === "message") return { role: "assistant", content: content[0].text };
      return type === "function_call" ? { type, call_id, name, arguments: text } : [];
    }),
  results: (calls) =>
    calls.map(({ id, name }) => ({
      type: "function_call_output",
      call_id: id,
      output: `from ${name}`,
    })),
});

const messages = (sdk) => ({
  body: (messages, tools = []) => ({
    messages,
    max_tokens: 4096,
    tools: tools[0] && tools.map((name) => ({ name, input_schema: schema })),
  }),
  thinking: { thinking: { type: "enabled", budget_tokens: 2048 } },
  create: (body, options?) => sdk.messages.create(body, options),
  stream: (body, options?) => sdk.messages.stream(body, options).finalMessage(),
  read: ({ content, stop_reason, usage }) => ({
    reasoning: joined(content, "thinking", ({ thinking }) => thinking),
    text: joined(content, "text", ({ text }) => text),
    calls: content
      .filter(({ type }) => type === "tool_use")
      .map(({ id, name, input }) => ({ id, name, arguments: input })),
    finish: endings[stop_reason],
    usage: {
      input: usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens,
      read: usage.cache_read_input_tokens,
      written: usage.cache_creation_input_tokens,
      output: usage.output_tokens,
      reasoning: usage.output_tokens_details?.thinking_tokens,
    },
  }),
  replay: ({ role, content }) => [{ role, content }],
  bare: ({ role, content }) => [
    { role, content: content.filter(({ type }) => !type.endsWith("thinking")) },
  ],
  results: (calls) => [
    {
      role: "user",
      content: calls.map(({ id, name }) => ({
        type: "tool_result",
        tool_use_id: id,
        content: `from ${name}`,
      })),
    },
  ],
});

export const formats = ["chat", "responses", "messages"];
export const paths = {
  chat: "/v1/chat/completions",
  responses: "/v1/responses",
  messages: "/v1/messages",
};
export const user = (content) => ({ role: "user", content });

/** The official client of `format`, for the server at `url`. */
export function clientOf(format, url, { model = "m", ...options } = {}) {
  const { origin } = new URL(url);
  const settings = { apiKey: "none", maxRetries: 0, ...options };
  const sdk =
    format === "messages"
      ? new Anthropic({ ...settings, authToken: null, baseURL: origin })
      : new OpenAI({ ...settings, baseURL: `${origin}/v1` });
  const api = { chat, responses, messages }[format](sdk);
  const body = (history = [user("hi")], tools = [], more = {}) => ({
    model,
    ...api.body(history, tools),
    ...more,
  });
  /** Sends `more` with the history, by the stream helper if it has `stream`. */
  const ask = ({ history, tools, stream, ...more } = {}, options?) =>
    api[stream ? "stream" : "create"](body(history, tools, more), options);
  return { ...api, sdk, body, ask };
}
