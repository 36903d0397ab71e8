import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createRegistry } from "@proto/all";
import { createGateway } from "@proto/gateway";
import { expect, onTestFinished, test } from "vitest";
import { createLogger } from "../src/log.js";
import { watchConfig } from "../src/reload.js";
import { directory, proto } from "./processes.js";

const timing = { pollMs: 5, stillMs: 60, blankMs: 300 };
const config = (name, more = "") =>
  `store: memory\ntools:\n  ${name}: { protocol: mcp, command: [node, server.js] }\n${more}`;

async function watched(files = {}, { before = (_at) => {}, during = (_at) => {} } = {}) {
  const folder = directory({ "proto.yaml": config("first"), ...files });
  const at = (name = "proto.yaml") => join(folder, name);
  before(at);
  // Files younger than the slack of their clock count as edited.
  await sleep(30);
  const follow = await watchConfig(at(), timing);
  const gateway = await createGateway({ registry: createRegistry(), config: at() });
  during(at);
  const log = [];
  const stop = follow(gateway, createLogger({}, { write: (line) => log.push(JSON.parse(line)) }));
  onTestFinished(() => Promise.all([stop(), gateway.close()]));
  const names = () => gateway.status().map(({ name }) => name);
  return { at, gateway, log, names, serves: (name) => expect.poll(names).toEqual([name]) };
}

test("follows saves by rename, and says what each changed", async () => {
  const { at, log, serves } = await watched();
  for (const name of ["second", "third"]) {
    writeFileSync(at("new"), config(name));
    renameSync(at("new"), at());
    await serves(name);
  }
  await expect
    .poll(() => log)
    .toMatchObject([
      { level: "info", added: ["second"], removed: ["first"] },
      { level: "info", added: ["third"], removed: ["second"] },
    ]);
});

test("follows the swap of a linked folder, as of a mounted config map", async () => {
  const { at, serves } = await watched(
    {},
    {
      before(at) {
        for (const name of ["first", "second"]) {
          mkdirSync(at(name));
          writeFileSync(at(`${name}/proto.yaml`), config(name));
        }
        symlinkSync("first", at("data"));
        rmSync(at());
        symlinkSync("data/proto.yaml", at());
      },
    },
  );
  symlinkSync("second", at("next"));
  renameSync(at("next"), at("data"));
  await serves("second");
});

test("applies nothing of a save that is under way", async () => {
  const { at, log, serves } = await watched();
  rmSync(at());
  await sleep(10);
  for (const part of ["", "store: memory\n", "store: memory\ntools:\n  sec", config("second")]) {
    writeFileSync(at(), part);
    await sleep(10);
  }
  await serves("second");
  await expect.poll(() => log).toMatchObject([{ added: ["second"], removed: ["first"] }]);
});

test.each([
  ["an empty file", (file) => writeFileSync(file, ""), "is empty"],
  ["comments alone", (file) => writeFileSync(file, "# My gateway\n\n"), "is empty"],
  ["a missing file", rmSync, "is missing"],
  ["a mistake", (file) => writeFileSync(file, "tols: {}"), "proto.yaml:1: tols: unknown key"],
])("keeps the old config for %s, and takes the next edit", async (_name, edit, problem) => {
  const { at, log, names, serves } = await watched();
  edit(at());
  const msg = expect.stringMatching(`^The old config stays.*${problem}`);
  await expect.poll(() => log).toMatchObject([{ level: "error", msg }]);
  expect(names()).toEqual(["first"]);
  writeFileSync(at(), config("second"));
  await serves("second");
});

const withEnv = {
  "proto.yaml":
    'store: memory\nenvFile: .env\ntools: { first: { protocol: mcp, command: "node ${A}" } }',
  ".env": "A=1",
};

test.each([
  ["proto.yaml", config("second"), { added: ["second"] }],
  [".env", "A=2", { changed: ["first"] }],
])("takes an edit of %s made during start-up", async (file, text, change) => {
  const { log } = await watched(withEnv, { during: (at) => writeFileSync(at(file), text) });
  await expect.poll(() => log).toMatchObject([change]);
});

test("does not reload without an edit, and takes one made during a reload", async () => {
  const { at, gateway, log, serves } = await watched(withEnv);
  await sleep(timing.stillMs * 2);
  expect(log).toEqual([]);
  const { reload } = gateway;
  gateway.reload = () => {
    gateway.reload = reload;
    return reload().finally(() => writeFileSync(at(), config("third")));
  };
  writeFileSync(at(), config("second"));
  await serves("third");
});

test.each([
  [{}, true, /^\d\d:\d\d:\d\d info: \[coder\] \[2Jone\n {4}two audit=permission by="a b"\n$/],
  [{ logFormat: "text" }, false, /^\d\d:/],
  [{ logFormat: "json" }, true, /^\{"level":"info",.*"by":"a b\\u009b".*\\u202e.*\}\n$/],
  [{}, false, /^\{"level":"info","time":"\d{4}-/],
])("the log with %j, on a terminal: %s", (options, isTTY, form) => {
  let text = "";
  const logger = createLogger(options, { isTTY, write: (line) => (text += line) });
  logger.debug({}, "hidden");
  logger.info({ backend: "coder", audit: "permission", by: "a b\x9b" }, "\x1b[2J\u202eone\r\ntwo");
  expect(text).toMatch(form);
  expect(text).not.toMatch(/[^\P{Cc}\n]/u);
});

test.each([[[]], [["--json"]]])(
  "with an admin key, `serve %j` gives no token to what is not a terminal",
  async (flags) => {
    const auth = { keys: { root: { key: "k", admin: true } } };
    const cwd = directory({ "proto.json": { store: "memory", auth } });
    const { printed, stop } = proto(["serve", "--listen", "0", ...flags], { cwd });
    await printed(/\/console\n|backends/);
    const { stdout, stderr } = await stop("SIGINT");
    expect(stdout + stderr).not.toMatch(/token/i);
  },
);

test("`serve --json` reloads, warns, and keeps the operator's token out of its log", async () => {
  const cwd = directory({ "proto.yaml": config("first") });
  const { printed, output } = proto(["serve", "--json", "--listen", "0"], { cwd });
  const { url, operatorToken } = JSON.parse(await printed(/.*\n/));
  const more = "  absent: { protocol: mcp, command: no-such-server }\nquestionTimeout: 1h";
  writeFileSync(join(cwd, "proto.yaml"), config("first", more));
  const log = () => output.stderr.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
  await expect.poll(log).toMatchObject([
    { level: "info", added: ["absent"] },
    { level: "warn", needRestart: ["questionTimeout"] },
    { level: "warn", backend: "absent" },
  ]);
  expect((await fetch(`${url}/healthz`)).status).toBe(200);
  expect(output.stderr).not.toContain(operatorToken);
});
