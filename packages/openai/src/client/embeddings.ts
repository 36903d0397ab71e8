import { type Context, type Embeddings, type EmbedRequest, ProtoError } from "@proto/core";
import { numberOf, objectOf, objectsOf } from "@proto/core/internal";
import type { ModelClient } from "@proto/models";
import { protocol } from "../wire.js";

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
    { kind: "embed", path: "/embeddings", body },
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
