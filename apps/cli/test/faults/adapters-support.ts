import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { closedPort, directory } from "../processes.js";
import { serveCapped } from "./capped.js";

export const megabytes = (count) => "x".repeat(count * 1_000_000);
export const keyOf = (caller) => `the-key-of-${caller}-for-tests`;

export const headersOf = (caller) => ({
  authorization: `Bearer ${keyOf(caller)}`,
  "content-type": "application/json",
  "a2a-version": "1.0",
});

export function userMessage(text, contextId?) {
  return { messageId: crypto.randomUUID(), role: "ROLE_USER", parts: [{ text }], contextId };
}

const freePort = async () => Number(new URL(await closedPort()).port);

/** A gateway with the agent `bulk` on every listener, and keys for Ann and Bob. */
export async function startGateway(heapMiB = 1024) {
  const [grpcPort, ipcPort, jiuwenPort] = await Promise.all([freePort(), freePort(), freePort()]);
  const module = fileURLToPath(new URL("adapters-agent.js", import.meta.url));
  const configWith = (ann) => ({
    agents: { bulk: { module }, other: { module } },
    auth: {
      keys: { bob: { key: keyOf("bob") }, ...(ann && { ann: { key: keyOf("ann"), ...ann } }) },
    },
    push: { allow: ["127.0.0.1"], public: false },
    serve: {
      a2a: { grpc: `127.0.0.1:${grpcPort}` },
      ipc: { listen: `127.0.0.1:${ipcPort}` },
      openjiuwen: { listen: `127.0.0.1:${jiuwenPort}` },
    },
  });
  const cwd = directory({ "proto.json": configWith({}) });

  async function start() {
    const gateway = await serveCapped(cwd, heapMiB);
    const post = (method, params, caller = "ann") =>
      fetch(`${gateway.url}/a2a/bulk/`, {
        method: "POST",
        headers: headersOf(caller),
        body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
      }).catch((cause) => Promise.reject(new Error(gateway.output.stderr.slice(-2000), { cause })));
    const resultOf = async (response) => {
      const { result, error } = await response.json();
      expect(error).toBeUndefined();
      return result;
    };
    return {
      ...gateway,
      grpcPort,
      ipcPort,
      jiuwenPort,
      rpc: async (...request) => resultOf(await post(...request)),
      /** Sends it again whenever it is refused with a time to do that. */
      async rpcUntilTaken(...request) {
        for (;;) {
          const response = await post(...request);
          const seconds = Number(response.headers.get("retry-after"));
          if (response.status !== 429 || !seconds) return resultOf(response);
          await Promise.all([response.text(), sleep(seconds * 1000)]);
        }
      },
      /** The most memory that it has had, on and off the heap. */
      peakMiB: () =>
        Number(
          /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${gateway.child.pid}/status`, "utf8"))[1],
        ) / 1024,
      /** Gives Ann other rights, or with none takes her key away. */
      setAnn: (rights) =>
        writeFileSync(join(cwd, "proto.json"), JSON.stringify(configWith(rights))),
      restart: () => gateway.stop("SIGKILL").then(start),
    };
  }
  return start();
}
