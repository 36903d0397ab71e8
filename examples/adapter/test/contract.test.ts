import { adapterContract, listen } from "@proto/testing";
import { createHttpHandler } from "@proto/wire";
import { test } from "vitest";
import plain from "../index.js";

const cases = adapterContract(plain, {
  async agent(options) {
    const { url, close } = await listen(createHttpHandler(plain.serve.http(options)).node);
    return { connection: plain.connect.agent({ url: `${url}/scripted` }), close };
  },
});
for (const { name, run } of cases) test(name, run);
