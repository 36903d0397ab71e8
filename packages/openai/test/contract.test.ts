import { adapterContract, faultContract, listen } from "@proto/testing";
import { describe, test } from "vitest";
import { connectOpenAi, createOpenAiServer, openai } from "../src/index.js";

describe.each(["chat", "responses"])("on %s", (api) => {
  const links = {
    async model(options, via) {
      const { url, close } = await listen(createOpenAiServer(options).node);
      const config = { url: `${await via(url)}/v1`, model: "scripted", api };
      return { connection: connectOpenAi(config), close };
    },
  };
  for (const { name, run } of adapterContract(openai, links)) test(name, run);
  for (const { name, run } of faultContract(openai, links, { over: "http" })) test(name, run);
});
