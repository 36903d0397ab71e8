import { RequestError } from "@agentclientprotocol/sdk/unstable";
import { createContext, createMessage } from "@proto/core";
import { expect, onTestFinished, test } from "vitest";
import { connectAcp } from "../src/index.js";
import { officialAgent } from "./support.js";

const run = (port) => Array.fromAsync(port.run(createMessage("go"), createContext()));

test("an agent that dies with the prompt may have acted on it", async () => {
  const { port } = await officialAgent(({ die }) => die());
  await expect(run(port)).rejects.toMatchObject({ code: "unavailable", dispatched: true });
});

test("an agent that dies before the prompt has not", async () => {
  const { port, close } = connectAcp({ command: [process.execPath, "-e", ""] });
  onTestFinished(close);
  await expect(run(port)).rejects.toMatchObject({ code: "unavailable", dispatched: false });
});

test("a refusal keeps its time to retry", async () => {
  const { port } = await officialAgent(() => {
    throw new RequestError(-32603, "Too busy.", { retryAfterMs: 5000 });
  });
  await expect(run(port)).rejects.toMatchObject({ message: "Too busy.", retryAfterMs: 5000 });
});
