import { misconfigured, type ProviderConfig } from "../config.js";

interface Provider {
  cn: string;
  intl?: string;
  /** The base path of each API. */
  chat: string;
  messages: string;
  model?: string;
}

const bailian: Provider = {
  cn: "dashscope.aliyuncs.com",
  intl: "dashscope-intl.aliyuncs.com",
  chat: "/compatible-mode/v1",
  messages: "/apps/anthropic",
  model: "qwen-plus",
};

const qianfan: Provider = { cn: "qianfan.baidubce.com", chat: "/v2", messages: "/anthropic" };

const providers: Record<ProviderConfig["provider"], Provider> = {
  deepseek: { cn: "api.deepseek.com", chat: "", messages: "/anthropic", model: "deepseek-v4-pro" },
  zhipu: {
    cn: "open.bigmodel.cn",
    intl: "api.z.ai",
    chat: "/api/paas/v4",
    messages: "/api/anthropic",
  },
  moonshot: { cn: "api.moonshot.cn", intl: "api.moonshot.ai", chat: "/v1", messages: "/anthropic" },
  minimax: { cn: "api.minimaxi.com", intl: "api.minimax.io", chat: "/v1", messages: "/anthropic" },
  bailian,
  dashscope: bailian,
  qianfan,
  wenxin: qianfan,
};

type Choice = Pick<ProviderConfig, "provider" | "protocol" | "url" | "model"> & {
  region?: "cn" | "intl";
  api?: string;
};

/** The base URL and the model that a config means. `name` is the backend's. */
export function endpointOf(config: Choice, name?: string): { url: string; model?: string } {
  const { provider, protocol, region = "cn", api } = config;
  const known = providers[provider];
  const host = api === "legacy" ? "aip.baidubce.com" : known[region];
  if (!host) throw misconfigured(name, `${provider} has one address, so leave out "region".`);
  const usual = protocol === "claude" ? known.messages : known.chat;
  const path = api === "legacy" ? "" : api === "native" ? "/api/v1" : usual;
  return {
    url: config.url ?? `https://${host}${path}`,
    model: config.model ?? known.model ?? name,
  };
}
