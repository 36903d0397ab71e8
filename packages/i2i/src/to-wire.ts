import {
  type Answer,
  type Context,
  type Message,
  type Part,
  renderAnswer,
  renderPart,
  stringifyJson,
  type Warning,
} from "@proto/core";
import * as z from "zod";
import { type Address, parseAddress, toAddress } from "./wire/address.js";
import { type Bottle, createBottle, type Header } from "./wire/bottle.js";
import { keptIn, partsSchema, partsType, tidy } from "./wire/content.js";
import { names, senderFields } from "./wire/extensions.js";
import { loneSurrogate, oneLine } from "./wire/write.js";

/** The last result of a conversation, and who gave it. */
const conversationSchema = z.object({ replyTo: z.string(), to: z.string() });

/** Text is the body itself. Only with a file or data among them are the parts written as JSON. */
export function toContent(
  parts: readonly Part[],
  warn: (warning: Warning) => void = () => {},
): Pick<Bottle, "headers" | "body"> {
  const carried = parts.map((part): Part => {
    if (part.type === "text" || part.type === "data" || part.type === "file") return part;
    warn({ feature: part.type, message: `A bottle has no ${part.type}, so it was sent as text.` });
    return { type: "text", text: renderPart(part) };
  });
  if (carried.every((part) => part.type === "text" && !loneSurrogate.test(part.text))) {
    const body = carried.map(renderPart).join("\n");
    return { headers: tidy(body) === body ? [] : [[names.whitespace, "keep"]], body };
  }
  return {
    headers: [[names.contentType, partsType]],
    body: stringifyJson(partsSchema.parse(carried)),
  };
}

export function fromMessage(message: Message, warn: (warning: Warning) => void): Bottle {
  const { direction, correlationId, metadata } = message;
  if (metadata)
    warn({ feature: "metadata", message: "A bottle has no metadata, so it was left out." });
  const kept = keptIn(message);
  const address = (feature: "source" | "target", was: Address | undefined, otherwise: Address) => {
    const name = message[feature];
    if (name === undefined || (was && (parseAddress(was).name ?? was) === name))
      return was ?? otherwise;
    const named = toAddress(`agent:${name}`);
    if (!named) warn({ feature, message: `The ${feature} is no I2I name, so it is ${otherwise}.` });
    return named ?? otherwise;
  };
  const { headers, body } = toContent(message.parts, warn);
  return createBottle({
    act: direction === "request" ? "REQUEST" : "INFORM",
    cc: direction === "error" ? ["error"] : [],
    ...(kept && { ...kept, act: kept.act }),
    from: address("source", kept?.from, "agent:proto"),
    to: address("target", kept?.to, "all"),
    id: oneLine(message.id) || undefined,
    replyTo: oneLine(correlationId ?? "") || undefined,
    headers: [...(kept?.headers ?? []), ...headers] satisfies Header[],
    body,
  });
}

/** The bottle that begins a turn. */
export function toRequest(message: Message, from: Address, to: Address, context: Context): Bottle {
  const earlier = conversationSchema.safeParse(context.conversation?.state).data;
  const content = toContent(message.parts, context.warn);
  const { cc, headers } = senderFields(keptIn(message) ?? { cc: [], headers: [] });
  const trace = Object.entries(context.trace ?? {}).map(
    ([name, value]): Header => [name, oneLine(value)],
  );
  const own = headers.filter(([name]) => !/^trace(parent|state)$/i.test(name));
  return createBottle({
    from,
    // A conversation stays with the member of a group who began it.
    to: (to.startsWith("any:") && earlier && toAddress(earlier.to)) || to,
    replyTo: earlier?.replyTo,
    act: "REQUEST",
    cc,
    body: content.body,
    headers: [[names.stream, "yes"], ...content.headers, ...trace, ...own],
  });
}

/** The `INFORM` that answers the bottle `question`. Its id is the same whoever sends it. */
export function fromAnswer(answer: Answer, question: string): Partial<Bottle> {
  const files = answer.message?.parts.filter(({ type }) => type === "file") ?? [];
  const content = toContent([{ type: "text", text: renderAnswer(answer) }, ...files]);
  const cc = answer.kind === "declined" ? ["declined"] : [];
  return { id: `answer-${question}`, replyTo: question, cc, ...content };
}
