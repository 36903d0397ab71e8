import assert from "node:assert/strict";
import { createContext, type Model, type ModelRequest, ProtoError } from "@proto/core";
import {
  type Call,
  emptyStream,
  failAfterTaking,
  sharedCases,
  slowReaderCase,
} from "./shared-cases.js";
import { type FaultCase, networks } from "./stage.js";

const call: Call<Model> = async (port, said, { onOutput, signal } = {}) => {
  const turns: ModelRequest["turns"] = [{ role: "user", parts: [{ type: "text", text: said }] }];
  let text = "";
  try {
    for await (const event of port.generate({ turns }, createContext({ signal }))) {
      if (event.type !== "text") continue;
      if (text === "") await onOutput?.();
      text += event.text;
    }
    return { text };
  } catch (thrown) {
    return { error: ProtoError.from(thrown) };
  }
};

export const modelFaults: FaultCase<Model>[] = [
  ...sharedCases(call),
  slowReaderCase(call),
  {
    name: "a call that a proxy answers with 502 is tried again, since a model only answers",
    over: ["http"],
    async run(stage) {
      const text = failAfterTaking(stage);
      assert.deepEqual(await call(stage.port, `echo ${text}`), { text });
    },
  },
  {
    name: "a reply that ends before any output is no empty success",
    over: ["http"],
    async run(stage) {
      const sent = failAfterTaking(stage, emptyStream);
      const { text, error } = await call(stage.port, `echo ${sent}`);
      if (!error) assert.equal(text, sent);
    },
  },
  {
    name: "a reply that an outage cuts off fails, and is not begun again",
    flags: ["streaming"],
    over: networks,
    async run({ port, proxy, script }) {
      const { error } = await call(port, "stream", { onOutput: () => proxy.cut() });
      assert.deepEqual([error?.code, script.received.length], ["unavailable", 1]);
    },
  },
];
