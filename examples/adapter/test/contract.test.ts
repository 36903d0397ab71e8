import { adapterContract, faultContract, listen } from "@proto/testing";
import { createHttpHandler } from "@proto/wire";
import { test } from "vitest";
import plain from "../index.js";

const links = {
  async agent(options, via) {
    const { url, close } = await listen(createHttpHandler(plain.serve.http(options)).node);
    return { connection: plain.connect.agent({ url: `${await via(url)}/scripted` }), close };
  },
};
const cases = [...adapterContract(plain, links), ...faultContract(plain, links, { over: "http" })];
for (const { name, run } of cases) test(name, run, 30_000);
