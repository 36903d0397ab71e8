import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { copyCli, directory, run, start } from "../../../apps/cli/test/processes.js";
import { fakeDashScope } from "../test/fake-dashscope.js";
import { fakeOss } from "../test/fake-oss.js";
import { apiKey } from "../test/support.js";

const path = (name) => fileURLToPath(new URL(name, import.meta.url));
const put = (toolset) => [
  "call",
  toolset,
  JSON.stringify({ tool: "put", arguments: { key: "a", content: "x" } }),
];

async function project() {
  const { url } = await fakeDashScope();
  const { config, objects } = await fakeOss();
  const bailian = { provider: "bailian", url: `${url}/api/v1`, apiKey };
  const cwd = directory({
    "package.json": { type: "module" },
    "proto.json": {
      store: "memory",
      models: { qwen: { ...bailian, api: "native" } },
      agents: { app: { ...bailian, app: "a1" }, chat: { model: "qwen" } },
      tools: { oss: config, s3: { ...config, provider: "s3" } },
    },
  });
  return { cwd, objects };
}

test("the checkout's CLI calls a model, an application and both SDKs", async () => {
  const { cwd, objects } = await project();
  for (const name of ["app", "chat"])
    expect(await run(["call", name, "hi"], { cwd })).toMatchObject({
      code: 0,
      stdout: expect.stringMatching("你好"),
    });
  expect(await run(put("oss"), { cwd })).toMatchObject({ code: 0 });
  expect([...objects.keys()]).toEqual(["a"]);
  // The fake takes only OSS's signature, so its refusal shows that the other SDK got there.
  expect((await run(put("s3"), { cwd })).stderr).toMatch("SignatureDoesNotMatch");
});

test("the bundled CLI says how to install an SDK, and then uses it", async () => {
  const { cwd, objects } = await project();
  const bin = copyCli(cwd);
  const bundled = (args) => start([process.execPath, bin, ...args], { cwd }).ended;

  expect((await bundled(["call", "app", "hi"])).stdout).toMatch("你好");
  expect((await bundled(put("oss"))).stderr).toMatch('"npm install ali-oss"');
  expect((await bundled(put("s3"))).stderr).toMatch(
    '"npm install @aws-sdk/client-s3 @aws-sdk/s3-request-presigner"',
  );
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(path("../node_modules/ali-oss"), join(cwd, "node_modules/ali-oss"));
  expect(await bundled(put("oss"))).toMatchObject({ code: 0 });
  expect(objects.size).toBe(1);
});
