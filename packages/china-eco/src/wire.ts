import type { JsonObject } from "@proto/core";
import { objectsOf } from "@proto/core/internal";

export const protocol = "china-eco";

// DashScope's native API, below /api/v1. Its generation is Chat Completions in another envelope.
export const textPath = "/services/aigc/text-generation/generation";
export const multimodalPath = "/services/aigc/multimodal-generation/generation";
export const streamHeaders = { "x-dashscope-sse": "enable", accept: "text/event-stream" };

/** Whether a Chat request needs the multimodal endpoint. */
export function isMultimodal({ model, messages }: JsonObject): boolean {
  return (
    /(^|-)(vl|qvq|omni|audio)(-|$)/i.test(`${model}`) ||
    objectsOf(messages).some(({ content }) =>
      objectsOf(content).some(({ type }) => type !== "text"),
    )
  );
}

// Qianfan's legacy API.
export const chatPath = "/rpc/2.0/ai_custom/v1/wenxinworkshop/chat/";
export const tokenPath = "/oauth/2.0/token";
