import type { JsonObject } from "@proto/core";
import type { Exchange } from "@proto/models";
import { checked, invalid } from "@proto/models/internal";
import * as z from "zod";
import { protocol } from "../wire.js";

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
