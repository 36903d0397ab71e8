import { connectClaude } from "@proto/claude";
import type { Connection, ConnectOptions, Model } from "@proto/core";
import type { Dialect } from "@proto/models";
import { connectOpenAi } from "@proto/openai";
import type { ProviderConfig } from "../config.js";
import { compatible, native } from "./dialects/bailian.js";
import { chatDialect } from "./dialects/chat.js";
import { minimax } from "./dialects/minimax.js";
import { deepseek, moonshot, zhipu } from "./dialects/vendors.js";
import { endpointOf } from "./endpoints.js";
import { connectLegacy } from "./qianfan.js";

/** Presents a provider's model as a `Model`. Nothing is sent until it is used. */
export function connectProvider(
  config: ProviderConfig,
  options: ConnectOptions = {},
): Connection<Model> {
  const settings = {
    ...config,
    ...endpointOf(config, options.name),
    api: undefined,
    headers: {
      ...("workspace" in config &&
        config.workspace && { "x-dashscope-workspace": config.workspace }),
      ...("appId" in config && config.appId && { appid: config.appId }),
      ...config.headers,
    },
  };
  if ("api" in config && config.api === "legacy")
    return connectLegacy({ ...settings, secretKey: config.secretKey }, options);
  const dialect = dialectOf(config, settings.url);
  if (config.protocol !== "claude") return connectOpenAi(settings, options, dialect);
  // These endpoints are made for clients that send a bearer token, and think by a budget.
  const messages = { ...settings, auth: "bearer", thinking: "budget" } as const;
  return connectClaude(messages, options, { ids: dialect.ids });
}

function dialectOf(config: ProviderConfig, url: string): Dialect {
  switch (config.provider) {
    case "bailian":
    case "dashscope":
      return config.api === "native" ? native(url, config.multimodal) : compatible;
    case "qianfan":
    case "wenxin":
      return chatDialect();
    default:
      return { deepseek, zhipu, moonshot, minimax }[config.provider];
  }
}
