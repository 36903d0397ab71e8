import assert from "node:assert/strict";
import { createContext, ProtoError, type Toolset, textOf } from "@proto/core";
import { type Call, onceCases, sharedCases } from "./shared-cases.js";
import { type FaultCase, networks } from "./stage.js";

const call: Call<Toolset> = async (port, said, { onOutput, signal } = {}) => {
  const [name = "", text] = said.split(" ");
  let heard: Promise<unknown> | undefined;
  const progress = () => {
    heard ??= Promise.resolve(onOutput?.());
  };
  try {
    const context = createContext({ signal, progress });
    const result = await port.callTool({ name, arguments: { text } }, context);
    assert.ok(!result.isError, `A failure came as the tool's result: ${textOf(result.parts)}`);
    return { text: textOf(result.parts) };
  } catch (thrown) {
    if (thrown instanceof assert.AssertionError) throw thrown;
    return { error: ProtoError.from(thrown) };
  } finally {
    await heard;
  }
};

export const toolsetFaults: FaultCase<Toolset>[] = [
  ...onceCases(call),
  ...sharedCases(call),
  {
    name: "a call that an outage cuts off is finished, or fails as dispatched",
    flags: ["streaming"],
    over: networks,
    async run({ port, proxy, script }) {
      const onOutput = () => {
        proxy.cut();
        script.release();
      };
      const { text, error } = await call(port, "stream", { onOutput });
      if (error) assert.deepEqual([error.code, error.dispatched], ["unavailable", true]);
      else assert.equal(text, "two");
    },
  },
];
