// A plugin's adapter joins the commands of the built CLI through its hooks.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { listen } from "@proto/testing";
import { afterAll, expect, test } from "vitest";
import { directory, run } from "./processes.js";

const { url, close } = await listen(async (request, response) => {
  const pigeon = /^\/loft\/(\w+)$/.exec(request.url)?.[1];
  if (request.url === "/loft") response.end("coo grey speckled");
  else if (pigeon)
    response.end(`${pigeon}: ${await text(request)} ${request.headers.token}`.trim());
  else response.writeHead(404).end();
});
afterAll(close);

const plugin = new URL("peers/pigeon-plugin.js", import.meta.url);
const project = (files = {}) =>
  directory({ "pigeon.mjs": `export { default } from "${plugin}";`, ...files });
const replied = (stdout) => ({ code: 0, stdout: expect.stringContaining(stdout) });

test("`call URL` asks the plugin that --plugin names, or else those of the config", async () => {
  const bare = project();
  // The config's other mistakes do not matter to a URL.
  const configured = project({ "proto.yaml": "plugins: [./pigeon.mjs]\nstore: ${PROTO_UNSET}" });
  const broken = project({ "proto.yaml": "plugins: [./missing.mjs]" });
  const ownScheme = url.replace("http", "pigeon");
  const results = await Promise.all([
    run(["call", `${url}#speckled`, "hi", "--plugin", "./pigeon.mjs"], { cwd: bare }),
    run(["call", ownScheme, "hi"], { cwd: configured }),
    run(["call", url, "hi"], { cwd: broken }),
  ]);
  expect(results).toMatchObject([
    replied("speckled: hi"),
    replied("grey: hi"),
    { code: 1, stderr: expect.stringMatching(/plugins are left out.*missing\.mjs.*As A2A/s) },
  ]);
});

test("`init --plugin` imports that plugin's files, and writes a config that uses it", async () => {
  const lofts = [{ url, pigeon: "grey", token: "hush-hush" }];
  const cwd = project({ "lofts.json": { lofts } });
  const config = ["--config", "conf/proto.yaml"];
  const init = ["init", "lofts.json", "--plugin", "./pigeon.mjs", "--yes", ...config];
  expect(await run(init, { cwd })).toMatchObject(replied("with grey"));
  const written = readFileSync(join(cwd, "conf/proto.yaml"), "utf8");
  expect(written).toContain("  # homer: { protocol: pigeon");
  expect(written).toContain("  # files: { protocol: mcp");
  expect(written).not.toContain("hush");
  expect(await run(["call", "grey", "hi", ...config], { cwd })).toMatchObject(
    replied("grey: hi hush-hush"),
  );
});

test("a plugin's block may be pasted into the config that names the plugin", async () => {
  const config = { store: "memory", plugins: ["./pigeon.mjs"], lofts: [{ url, pigeon: "grey" }] };
  const cwd = project({ "proto.json": config });
  expect(await run(["call", "grey", "hi"], { cwd })).toMatchObject(replied("grey: hi"));
});
