import {
  type Context,
  type Embeddings,
  type EmbedRequest,
  type JsonObject,
  ProtoError,
} from "@proto/core";
import {
  checked,
  type Exchange,
  invalid,
  type ModelClient,
  numberOf,
  objectOf,
  objectsOf,
} from "@proto/models";
import * as z from "zod";
import { protocol } from "../errors.js";

const tokens = z.array(z.int()).min(1);

const schema = z.object({
  input: z.union(
    [
      z.string().transform((text) => [text]),
      z.array(z.string()).min(1),
      tokens.transform((one) => [one]),
      z.array(tokens).min(1),
    ],
    "expected text or tokens, or a list of either",
  ),
  dimensions: z.int().positive().nullish(),
  encoding_format: z.enum(["float", "base64"]).nullish(),
});

export async function serveEmbeddings(exchange: Exchange): Promise<JsonObject> {
  const body = await exchange.body();
  const { name, model } = exchange.find(body.model);
  const { input: inputs, dimensions, encoding_format } = checked(schema, body);
  if (!model.embed) throw invalid("model", `"${name}" makes no embeddings.`);
  const request = {
    inputs,
    dimensions: dimensions ?? undefined,
    native: { [protocol]: { ...body, input: undefined } },
  };
  const { vectors, inputTokens = 0, native } = await model.embed(request, exchange.context);
  const data = vectors.map((vector, index) => ({
    object: "embedding",
    index,
    embedding:
      encoding_format === "base64"
        ? Buffer.from(Float32Array.from(vector).buffer).toString("base64")
        : vector,
  }));
  const usage = { prompt_tokens: inputTokens, total_tokens: inputTokens };
  return { object: "list", usage, ...native?.[protocol], data, model: name };
}

/** Not every server has base64, so this asks for numbers, and takes either. */
export async function callEmbeddings(
  client: ModelClient,
  { inputs, dimensions, native }: EmbedRequest,
  context: Context,
): Promise<Embeddings> {
  const body = {
    ...native?.[protocol],
    model: client.model,
    input: inputs,
    dimensions,
    encoding_format: "float",
  };
  const { data, ...rest } = await client.post(
    "embed",
    "/embeddings",
    { body, headers: {} },
    context,
  );
  const vectors = objectsOf(data)
    .sort((a, b) => Number(a.index) - Number(b.index))
    .map(({ embedding }) => (typeof embedding === "string" ? fromBase64(embedding) : embedding));
  if (vectors.length !== inputs.length || !vectors.every(isVector))
    throw new ProtoError("backend_failed", "The model did not give one vector for each input.");
  return {
    vectors,
    inputTokens: numberOf(objectOf(rest.usage).prompt_tokens),
    native: { [protocol]: rest },
  };
}

function fromBase64(text: string): number[] {
  const bytes = Buffer.from(text, "base64");
  return Array.from({ length: bytes.length >> 2 }, (_, index) => bytes.readFloatLE(index * 4));
}

function isVector(value: unknown): value is number[] {
  return Array.isArray(value) && value.every((one) => typeof one === "number");
}
