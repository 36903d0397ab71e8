import { anyObject } from "@proto/models/internal";
import * as z from "zod";

export const protocol = "openai";

/** The paths that take a request with a `model`, below the base. */
export const paths = ["/chat/completions", "/responses", "/embeddings"];

/** The two formats, as a config's `api` and a request's `original` name them. */
export const chat = "chat";
export const responses = "responses";

/** The fields of a request that both formats have. */
export const commonFields = {
  model: z.string(),
  tools: z.array(anyObject).nullish(),
  tool_choice: z
    .union(
      [z.enum(["auto", "none", "required"]), anyObject],
      "expected auto, none, required or an object",
    )
    .nullish(),
  parallel_tool_calls: z.boolean().nullish(),
  temperature: z.number().nullish(),
  top_p: z.number().nullish(),
  prompt_cache_key: z.string().nullish(),
  stream: z.boolean().nullish(),
};

/** Fields that change nothing in the reply. */
export const inert = [
  "user",
  "safety_identifier",
  "metadata",
  "store",
  "stream_options",
  "prompt_cache_options",
  "prompt_cache_retention",
];

/** What a format calls its counts of tokens. Each has more under `NAME_details`. */
export type UsageKeys = { input: string; output: string };
export const chatUsage: UsageKeys = { input: "prompt_tokens", output: "completion_tokens" };
export const responsesUsage: UsageKeys = { input: "input_tokens", output: "output_tokens" };
