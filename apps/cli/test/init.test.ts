import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createRegistry } from "@proto/all";
import { importHostFiles } from "@proto/gateway/config";
import { expect, test, vi } from "vitest";
import { loadConfig } from "../../../packages/gateway/src/config/load.js";
import { scaffold } from "../src/scaffold.js";
import { directory, peer, run } from "./processes.js";

const registry = createRegistry();
const nothing = { tools: {}, env: {} };
const settingsOf = async (file) =>
  Object.fromEntries(
    (await loadConfig(file, registry)).declarations.map(({ name, settings }) => [name, settings]),
  );

test("a new config is valid, names a schema that exists, and replaces none without force", async () => {
  const file = join(directory(), "proto.yaml");
  expect(await scaffold(file, nothing)).toEqual({ config: file });
  expect(await settingsOf(file)).toEqual({});
  const text = readFileSync(file, "utf8");
  expect(existsSync(new URL(/\$schema=(.*)/.exec(text)[1], pathToFileURL(file)))).toBe(true);

  const more = { tools: {}, env: { A: "1" } };
  await expect(scaffold(file, more)).rejects.toThrow("--force");
  expect([readFileSync(file, "utf8"), readdirSync(join(file, ".."))]).toEqual([
    text,
    ["proto.yaml"],
  ]);
});

test("imported servers are what the host's file gave, with no secret in the YAML", async () => {
  vi.stubEnv("DB_HOST", "db.example");
  const host = join(
    directory({
      ".env": "FROM_FILE=hush1",
      "mcp.json": {
        inputs: [{ id: "api-key", default: "hush2" }],
        servers: {
          "My Files": {
            command: "node",
            args: [
              "${workspaceFolder}/s.js",
              "--token",
              "hush3",
              "-e",
              "ANY=hush4",
              "postgres://me:hush5@${DB_HOST}/db",
            ],
            env: {
              PEM: "hush6 'a' #b\nc\\n$&",
              KEY: "${input:api-key}",
              LEVEL: "${NO_SUCH:-hush7}",
              PORT: 8080,
            },
            envFile: ".env",
          },
          "1search": {
            url: "https://search.example/hush8aaaaaaaaaaaaaaaaaaaaaaaaa/mcp?api_key=hush9",
            headers: { "X-Odd": "hush10" },
            oauth: { clientId: "me", clientSecret: "hush11" },
          },
          line: { command: "npx remote --header 'Authorization: Bearer hush12'" },
        },
      },
    }),
    "mcp.json",
  );
  const folder = directory({ "proto.env": "OLD=1" });
  const file = join(folder, "proto.yaml");
  const imported = await importHostFiles([host, host]);
  await expect(scaffold(file, imported)).rejects.toThrow("proto.env exists");
  const { envFile } = await scaffold(file, imported, { force: true });
  expect(readFileSync(file, "utf8")).not.toMatch(/hush|db\.example/);
  expect(statSync(envFile).mode & 0o777).toBe(0o600);
  const expected = await settingsOf(host);
  expect(await settingsOf(file)).toEqual({
    ...expected,
    line: { ...expected.line, env: undefined },
  });
});

test("two hosts' different servers of one name are both kept", async () => {
  const file = (command) =>
    join(directory({ "a.json": { mcpServers: { files: { command } } } }), "a.json");
  const { tools } = await importHostFiles([file("one"), file("two"), file("one")], registry);
  expect(Object.keys(tools)).toEqual(["files", "files-2"]);
});

test("from a host's file to a checked config, by the command", async () => {
  const [command, ...args] = peer("mcp-server");
  const cwd = directory({
    "host.json": { mcpServers: { files: { command, args, env: { A: "b" } } } },
  });
  expect(await run(["init", "host.json"], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--yes to import files"),
  });
  const { stdout } = await run(["init", "host.json", "--yes", "--json"], { cwd });
  expect(JSON.parse(stdout)).toMatchObject({ envFile: "proto.env", imported: ["files"] });
  expect(await run(["check"], { cwd })).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/files +toolset +mcp +ok .* tools?\n/),
  });
  expect(readdirSync(cwd)).toEqual(["host.json", "proto.env", "proto.yaml"]);
});

test("secrets and tasks are kept outside a folder that an imported server is given", async () => {
  const folder = directory();
  const settings = directory();
  vi.stubEnv("XDG_CONFIG_HOME", settings);
  const file = join(folder, "proto.yaml");
  const imported = (...given) => ({
    tools: { files: { protocol: "mcp", command: ["files", ...given] } },
    env: { TOKEN: "hush" },
  });
  await expect(scaffold(file, imported(".", settings))).rejects.toThrow('"files" is given');
  expect(readdirSync(folder)).toEqual([]);

  await scaffold(file, imported("."));
  expect(readdirSync(folder)).toEqual(["proto.yaml"]);
  const { config } = await loadConfig(file, registry);
  expect(config.store).toContain(`sqlite:${settings}`);
  expect(readFileSync(config.envFile, "utf8")).toContain("hush");
});
