import type { RunnableConfig } from "@langchain/core/runnables";
import {
  type AgentDescription,
  type Context,
  type Message,
  ProtoError,
  parseJson,
  renderPart,
} from "@proto/core";
import type { LangChain } from "../library.js";
import { toContent, toPlain } from "../to-wire.js";

/** A runnable, a compiled graph, or what `createAgent` gives, which is neither. */
export interface Streamable {
  stream(input: never, config?: never): Promise<AsyncIterable<unknown>>;
}

export interface RunnableOptions extends Partial<AgentDescription> {
  /** The key of the input that takes the message, or a function that makes the whole input. */
  input?: string | ((message: Message) => unknown);
  /** The key of the output that is the reply. */
  output?: string;
  /** Goes with each run, such as `recursionLimit`. */
  config?: RunnableConfig & { context?: unknown };
}

/** `keys` are those that the runnable is known to take. */
export function inputFor(
  lc: LangChain,
  message: Message,
  keys: string[],
  { input }: RunnableOptions,
  warn: Context["warn"],
): unknown {
  if (typeof input === "function") return input(message);
  const { parts } = message;
  const data = parts.find((part) => part.type === "data");
  const key = input ?? (keys.includes("messages") ? "messages" : undefined);
  if (data && key !== undefined)
    warn({ feature: "data", message: `The runnable is given data as JSON text, under "${key}".` });
  if (key === "messages") {
    const human = new lc.messages.HumanMessage({ content: toContent(parts) });
    return { messages: [human] };
  }
  const isData = data && input === undefined;
  if (parts.some((part) => (isData ? part !== data : part.type === "file"))) {
    const taken = isData ? "the data" : "text";
    warn({ feature: "input", message: `Of the message, the runnable is given only ${taken}.` });
  }
  if (isData) return toPlain(data.data, warn);
  const text = parts.map(renderPart).join("\n");
  const only = key ?? (keys.length === 1 ? keys[0] : undefined);
  if (only !== undefined) return { [only]: text };
  if (keys.length === 0) return text;
  const object = text.trimStart().startsWith("{") ? parseJson(text) : undefined;
  if (object) return toPlain(object, warn);
  throw new ProtoError(
    "invalid_request",
    `Send a JSON object with some of the keys ${keys.join(", ")}; or name the one that takes text, as the agent's "input".`,
  );
}
