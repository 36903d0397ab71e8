import {
  hasCode,
  isJsonObject,
  type Json,
  type JsonObject,
  type Message,
  type Part,
  ProtoError,
  parseJson,
  renderPart,
  stringifyJson,
} from "@proto/core";
import { fieldsOf, hasType, resolveSchema, type SchemaField } from "@proto/core/internal";
import { originalInput } from "../from-wire.js";
import { inputTitle } from "../specs.js";
import { toInput, type Warn } from "../to-wire.js";

/** Among several fields that take text, the likeliest for a message come first. */
const messageFields = ["message", "input", "query", "question", "prompt", "text"];

/** A message in the shape that an agent's own schema asks for. */
export function inputFor(
  root: JsonObject,
  message: Message,
  field: string | undefined,
  warn: Warn,
): Json {
  const original = originalInput(message);
  if (root.title === inputTitle) return original ?? toInput(message.parts, warn);
  const schema = resolveSchema(root, root);
  const fields = fieldsOf(root, schema);
  const isOwn = (value: Json | undefined): value is JsonObject =>
    isJsonObject(value) && fields.some(({ name }) => name in value);
  if (isOwn(original)) return original;
  if (hasType(schema, "string")) return asText(message.parts, warn);

  const place = placeOfText(root, fields, field);
  const data = message.parts.find((part) => part.type === "data");
  const rest = message.parts.filter((part) => part !== data);
  if (data && rest.length === 0 && (isOwn(data.data) || !place)) return data.data;
  if (data && place && isOwn(data.data)) return { ...place(asText(rest, warn)), ...data.data };

  // A caller that has only text writes the input as JSON.
  const text = asText(message.parts, warn);
  const written = jsonIn(text);
  if (written !== undefined && (isOwn(written) || !place)) return written;
  if (place) return place(text);
  const problem = `This agent takes no plain text. Send data or JSON that fits this schema: ${stringifyJson(root)}`;
  throw new ProtoError("invalid_request", problem);
}

function placeOfText(
  root: JsonObject,
  fields: SchemaField[],
  field: string | undefined,
): ((text: string) => JsonObject) | undefined {
  if (field) return (text) => ({ [field]: text });
  const required = fields.filter(({ isRequired }) => isRequired);
  if (required.length > 1) return undefined;
  const candidates = required.length === 1 ? required : fields;
  const list = candidates.find(({ name }) => name === "messages");
  if (list) {
    const names = fieldsOf(root, resolveSchema(root, list.schema.items)).map(({ name }) => name);
    // LangGraph's messages have a type in place of a role.
    const speaker =
      names.includes("type") && !names.includes("role") ? { type: "human" } : { role: "user" };
    return (content) => ({ messages: [{ ...speaker, content }] });
  }
  const texts = candidates
    .filter(({ schema }) => hasType(schema, "string"))
    .map(({ name }) => name);
  const name = texts.length === 1 ? texts[0] : messageFields.find((one) => texts.includes(one));
  return name === undefined ? undefined : (text) => ({ [name]: text });
}

function asText(parts: readonly Part[], warn: Warn): string {
  for (const type of new Set(parts.map((part) => part.type))) {
    if (type !== "text")
      warn({
        feature: type,
        message: `This agent's input has no place for a ${type} part: it became text.`,
      });
  }
  return parts.map(renderPart).join("\n");
}

export function jsonIn(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch (error) {
    if (hasCode(error, "malformed")) return undefined;
    throw error;
  }
}
