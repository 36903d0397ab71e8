import {
  type Codec,
  createMessage,
  isJsonObject,
  type JsonObject,
  type Message,
  type Part,
  ProtoError,
  parseJson,
  renderPart,
  stringifyJson,
} from "@proto/core";
import { objectOf } from "@proto/core/internal";
import { stableId, validate } from "@proto/wire";
import { toError } from "./errors.js";
import { fromCreation, fromResult, keep, originalInput } from "./from-wire.js";
import { toCreation, toResult, type Warn } from "./to-wire.js";
import { creationSchema, isSame, outputSchema, type RunOutput, uuid } from "./wire.js";

/** The body that creates a run, or a run's output: alone, in the reply to a wait, or as an event's data. A string is an error. */
export const codec: Codec = {
  decode(bytes) {
    const body = parseJson(new TextDecoder().decode(bytes));
    if (typeof body === "string") return createMessage(body, { direction: "error" });
    if (Array.isArray(body)) throw new ProtoError("unsupported", "A list is no run or output.");
    if (!isJsonObject(body))
      throw new ProtoError("invalid_request", "A run or an output is a JSON object.");
    if ("output" in body || "type" in body) return fromOutput(body);
    if ("input" in body) return fromCreation(validate(creationSchema, body, "run"));
    throw new ProtoError("unsupported", "This has neither the input of a run nor its output.");
  },
  encode: (message, warn) => new TextEncoder().encode(stringifyJson(toBody(message, warn))),
};

function fromOutput(body: JsonObject): Message {
  const output = validate(outputSchema, body.output ?? body, "output");
  const id = output.run_id ?? objectOf(body.run).run_id;
  return createMessage(partsOf(output), {
    direction:
      output.type === "error" ? "error" : output.type === "custom" ? "notification" : "response",
    correlationId: typeof id === "string" ? id : undefined,
    ...keep({ $body: body }),
  });
}

function partsOf(output: RunOutput): Part[] {
  if (output.type === "error") return [{ type: "text", text: output.description }];
  if (output.type === "custom") return [{ type: "data", data: output.update }];
  if (output.type === "interrupt") return [{ type: "data", data: output.interrupt }];
  return fromResult(output);
}

function toBody(message: Message, warn: Warn): JsonObject {
  const { direction, parts, correlationId = message.id } = message;
  const lose = (feature: "source" | "target" | "metadata") => {
    if (message[feature])
      warn({ feature, message: `Agent Connect has no place here for the ${feature}.` });
  };
  lose("source");
  const { $body, ...kept } = message.native?.agntcy ?? {};
  if (isJsonObject($body) && isSame(fromOutput($body).parts, parts)) return $body;
  if (direction === "notification") {
    warn({
      feature: "notification",
      message: "Agent Connect has no notification: it became a run.",
    });
  }
  if (direction === "request" || direction === "notification") {
    return toCreation({ ...message, native: { agntcy: kept } }, originalInput(message), warn);
  }
  lose("target");
  lose("metadata");
  if (direction === "response") return { type: "result", ...toResult(parts, warn) };
  if (parts.some(({ type }) => type !== "text")) {
    warn({ feature: "error", message: "An error in Agent Connect holds only text." });
  }
  const error = { code: "backend_failed", message: parts.map(renderPart).join("\n") } as const;
  const runId = uuid.safeParse(correlationId).data ?? stableId(correlationId);
  return toError(runId, { type: "end", outcome: "failed", error });
}
