// What a real gateway keeps from the callers of an ACP agent.
import { once } from "node:events";
import { linkSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createRegistry } from "@proto/all";
import { defineAgent, onAbort } from "@proto/core";
import { createGateway } from "@proto/gateway";
import { WebSocketUpgradesOnly } from "@proto/wire";
import { expect, onTestFinished, test, vi } from "vitest";
import { dialOfficially, officialClient, scratch } from "../../acp/test/support.js";

const worker = fileURLToPath(new URL("../../acp/test/worker-agent.js", import.meta.url));
const keyOf = (id) => `the-long-key-of-${id}`;

async function start(options) {
  const gateway = await createGateway({ registry: createRegistry(), ...options });
  const server = createServer({ IncomingMessage: WebSocketUpgradesOnly }, gateway.node);
  await once(server.on("upgrade", gateway.upgrade).listen(0, "127.0.0.1"), "listening");
  onTestFinished(async () => {
    server.close().closeAllConnections();
    await gateway.close();
  });
  const url = `ws://127.0.0.1:${server.address().port}/acp/coder`;
  return { gateway, editor: (id) => officialClient(dialOfficially(url, keyOf(id))) };
}

test("the file service neither reads nor writes the secrets, the config or the store", async () => {
  const folder = scratch();
  const at = (name) => join(folder, name);
  const secrets = `ADMIN_KEY=${keyOf("root")}\nANN_KEY=${keyOf("ann")}\n`;
  writeFileSync(at(".env"), secrets);
  writeFileSync(at("notes.txt"), "Notes.");
  mkdirSync(at("src"));
  symlinkSync(at(".env"), at("src/soft"));
  linkSync(at(".env"), at("src/hard"));
  writeFileSync(
    at("proto.yaml"),
    `envFile: .env
auth:
  keys:
    root: { key: "\${ADMIN_KEY}", admin: true }
    ann: { key: "\${ANN_KEY}", allow: [coder] }
agents:
  coder: { protocol: acp, command: ${JSON.stringify([process.execPath, worker])}, files: write }
`,
  );
  const { prompt, updates } = await (await start({ config: at("proto.yaml") })).editor("ann");
  const reply = (text) => prompt(text).then(() => updates.at(-1).content.text);
  expect(await reply(`read ${at("notes.txt")}`)).toBe("Notes.");
  expect(await reply(`write ${at("src/new.txt")}`)).toBe("written");
  const store = ["", "-wal", "-journal"].map((end) => `.proto/tasks.db${end}`);
  for (const name of [".env", "src/../.env", "src/soft", "src/hard", "proto.yaml", ...store])
    for (const verb of ["read", "write"])
      expect(await reply(`${verb} ${folder}/${name}`)).toContain("is private to the gateway");
  expect(readFileSync(at(".env"), "utf8")).toBe(secrets);
});

test.each([
  ["its key", {}],
  ["a right", { ann: { key: keyOf("ann"), allow: ["coder"] } }],
])(
  "a caller that loses %s loses its socket, and its queued turns do not start",
  async (_, left) => {
    const begun = [];
    const coder = defineAgent({ name: "coder" }, async function* ({ text }, { signal }) {
      begun.push(text);
      if (text === "hold") await new Promise((resolve) => onAbort(signal, resolve));
      yield text;
    });
    const configOf = (keys) => ({
      store: "memory",
      auth: { keys: { bob: { key: keyOf("bob"), allow: ["coder"] }, ...keys } },
    });
    const config = configOf({ ann: { key: keyOf("ann"), allow: ["coder", "other"] } });
    const { gateway, editor } = await start({ config, agents: { coder, other: { ...coder } } });
    const ann = await editor("ann");
    const bob = await editor("bob");
    const turns = Promise.allSettled([ann.prompt("hold"), ann.prompt("queued")]);
    await vi.waitUntil(() => begun.length > 0);
    await gateway.reload(configOf(left));
    await Promise.all([ann.connection.closed, turns]);
    await bob.prompt("other");
    expect(begun).toEqual(["hold", "other"]);
  },
);
