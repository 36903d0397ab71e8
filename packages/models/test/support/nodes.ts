import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createRegistry } from "@proto/all";
import { createGateway } from "@proto/gateway";
import { listen } from "@proto/testing";
import OpenAI from "openai";
import { onTestFinished } from "vitest";

/** Gives a way to start gateways on one store, for the callers `ann` and `bob`. */
export function cluster({ config, ...ports }) {
  const folder = mkdtempSync(join(tmpdir(), "proto-nodes-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const keys = { ann: { key: "ann", allow: ["*"] }, bob: { key: "bob", allow: ["*"] } };
  return async () => {
    const gateway = await createGateway({
      ...ports,
      registry: createRegistry(),
      config: { store: `sqlite:${join(folder, "tasks.db")}`, auth: { keys }, ...config },
    });
    const server = await listen(gateway.node);
    const close = () => Promise.all([server.close(), gateway.close()]);
    onTestFinished(close);
    const as = (apiKey) => new OpenAI({ baseURL: `${server.url}/v1`, apiKey, maxRetries: 0 });
    return { gateway, close, ann: as("ann"), bob: as("bob") };
  };
}
