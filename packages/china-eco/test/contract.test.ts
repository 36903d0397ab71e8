import { adapterContract, faultContract, listen } from "@proto/testing";
import { describe, test } from "vitest";
import { chinaEco, createChinaEcoServer } from "../src/index.js";
import { apiKey } from "./support.js";

const link = (kind, path, settings) => async (options, via) => {
  const { url, close } = await listen(createChinaEcoServer(options).node);
  const config = { url: (await via(url)) + path, apiKey, ...settings };
  return { connection: chinaEco.connect[kind](config, { name: "scripted" }), close };
};

const without = (flag) => ({
  ...chinaEco,
  capabilities: chinaEco.capabilities.filter((one) => one !== flag),
});

const native = { provider: "bailian", api: "native", model: "scripted" };

describe.each([
  ["DashScope's text generation", "/api/v1", native],
  ["DashScope's multimodal generation", "/api/v1", { ...native, multimodal: true }],
  ["Qianfan's legacy chat", "", { provider: "qianfan", api: "legacy", secretKey: "secret-key" }],
])("%s", (_api, path, settings) => {
  const adapter = without("agents");
  const links = { model: link("model", path, settings) };
  const once = { model: link("model", path, { ...settings, retries: 0 }) };
  for (const { name, run } of adapterContract(adapter, once)) test(name, run);
  for (const { name, run } of faultContract(adapter, links, { over: "http" })) test(name, run);
});

describe("Bailian's application", () => {
  const adapter = without("models");
  const links = { agent: link("agent", "/api/v1", { provider: "bailian", app: "scripted" }) };
  for (const { name, run } of adapterContract(adapter, links)) test(name, run);
  const faults = faultContract(adapter, links, { over: "http", appendOnly: true });
  for (const { name, run } of faults) test(name, run);
});
