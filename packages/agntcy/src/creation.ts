// The request that creates a run, to and from a message.
import {
  createMessage,
  isJsonObject,
  type Json,
  type JsonObject,
  type Message,
  type Part,
  stringifyJson,
} from "@proto/core";
import { fromContent, keep, messagesIn, roleOf, toContent, type Warn } from "./from-wire.js";
import { type Creation, present } from "./wire.js";

/** A string or `{message}` is text, `{messages}` is their content, and anything else is data. */
function fromInput(input: Json | undefined): Part[] {
  if (input == null) return [];
  if (typeof input === "string") return [{ type: "text", text: input }];
  if (!isJsonObject(input)) return [{ type: "data", data: input }];
  const { message, messages: given, ...others } = input;
  const messages = messagesIn(given);
  if (messages) {
    const rest = present({ message, ...others });
    const data: Part[] = rest ? [{ type: "data", data: rest }] : [];
    return [...fromMessages(messages), ...data];
  }
  const isText = typeof message === "string" && Object.keys(input).length === 1;
  return isText ? [{ type: "text", text: message }] : [{ type: "data", data: input }];
}

/** A turn is one message, so a history that comes with it becomes a transcript. */
function fromMessages(messages: JsonObject[]): Part[] {
  const isHistory = messages.some((message) => !/^(user|human)$/.test(roleOf(message)));
  return messages.flatMap((message) => [
    ...(isHistory ? fromContent(`${roleOf(message)}:`) : []),
    ...fromContent(message.content),
  ]);
}

export function toInput(parts: readonly Part[], warn: Warn): Json {
  return { messages: [{ role: "user", content: toContent(parts, warn) }] };
}

export function fromCreation({ agent_id, input, metadata, ...rest }: Creation): Message {
  const parts = fromInput(input);
  const isPlain = isSame(input, toInput(parts, ignore));
  return createMessage(parts, {
    ...present({ target: agent_id, metadata }),
    ...keep({ ...rest, input: isPlain ? undefined : input }),
  });
}

export function toCreation(message: Message, warn: Warn): JsonObject {
  const { $thread: _thread, ...kept } = message.native?.agntcy ?? {};
  const input = originalInput(message) ?? toInput(message.parts, warn);
  return { ...kept, ...present({ agent_id: message.target, metadata: message.metadata }), input };
}

/** The input as its caller wrote it, unless middleware has changed the message since. */
export function originalInput({ native, parts }: Message): Json | undefined {
  const input = native?.agntcy?.input;
  return input !== undefined && isSame(fromInput(input), parts) ? input : undefined;
}

export function isSame(a: unknown, b: unknown): boolean {
  return stringifyJson(a) === stringifyJson(b);
}

export function ignore(): void {}
