import type { ModelConfig } from "@proto/models";
import { modelFields } from "@proto/models/internal";
import * as z from "zod";
import { chat, responses } from "./wire.js";

export const configSchema = z.strictObject({
  ...modelFields,
  api: z.enum([chat, responses]).optional(),
  maxTokensField: z.enum(["max_completion_tokens", "max_tokens"]).optional(),
});

export interface OpenAiConfig extends ModelConfig {
  /** Default `chat`. */
  api?: "chat" | "responses";
  /** For `chat`. Default `max_completion_tokens`, which some servers do not know. */
  maxTokensField?: "max_completion_tokens" | "max_tokens";
}
