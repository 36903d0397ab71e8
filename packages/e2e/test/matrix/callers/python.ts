// The official SDKs that exist only in Python, each in a process that lasts as long as the tests.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { afterAll } from "vitest";
import { installPython } from "../../../../testing/interop/python.js";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

const requirements = {
  agntcy: "agntcy/interop",
  autogen: "autogen/interop",
  dashscope: "china-eco/interop/python",
};

/** The interpreter of the environment that a package's own tests install. */
export const python = (name) =>
  installPython(name, path(`../../../../${requirements[name]}/requirements.txt`));

const sdks = new Map();

afterAll(async () => {
  for (const sdk of sdks.values()) (await sdk).close();
});

/** The SDK `name`, with each of its addresses set to this gateway's. It takes one request at a time. */
export function pythonSdk(name, { url }) {
  if (!sdks.has(url)) sdks.set(url, start(name, url));
  return sdks.get(url);
}

async function start(name, url) {
  const env = {
    DASHSCOPE_API_KEY: "none",
    DASHSCOPE_HTTP_BASE_URL: `${url}/china-eco/api/v1`,
    DASHSCOPE_COMPATIBLE_BASE_URL: url,
    DASHSCOPE_WEBSOCKET_BASE_URL: url.replace("http", "ws"),
  };
  const args = ["-B", path("sdk.py"), name, url];
  const child = spawn(await python(name), args, { env, stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  async function request(...given) {
    child.stdin.write(`${JSON.stringify(given)}\n`);
    const { result, error } = JSON.parse((await lines.next()).value);
    if (error) throw new Error(error);
    return result;
  }
  return {
    call: (method, given) => request("call", method, given),
    async *stream(method, given) {
      await request("open", method, given);
      try {
        for (let frame = await request("next"); frame; frame = await request("next")) yield frame;
      } finally {
        await request("close");
      }
    },
    close: () => child.kill(),
  };
}
