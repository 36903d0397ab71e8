import { symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { files, open } from "./harness.js";
import { lab, on, store } from "./lab.js";

const publicUrl = "https://agents.example";
const withKey = (key) => ({ keys: { ann: { key } } });
const long = "k".repeat(16);

describe("a public gateway", () => {
  test("behind a proxy needs auth, or leave to go without", async () => {
    await expect(open({ store, publicUrl })).rejects.toThrow(/publicUrl: .*allowUnauthenticated/);
    await open({ store, publicUrl, allowUnauthenticated: true });
    await open({ store, publicUrl }, { authenticate: () => ({ id: "ann" }) });
  });

  test("takes no short key, in either way of being public", async () => {
    const problem = "auth.keys.ann.key: expected 16 characters or more";
    const auth = withKey("k".repeat(15));
    await expect(open({ store, publicUrl, auth })).rejects.toThrow(problem);
    const local = await open({ store, auth });
    expect(() => local.address("0.0.0.0:80")).toThrow(problem);
  });

  test("cannot be opened up by a reload", async () => {
    const gateway = await open({ store, auth: withKey(long) });
    gateway.address("0.0.0.0:80");
    await expect(gateway.reload({ store })).rejects.toThrow("allowUnauthenticated");
    await expect(gateway.reload({ store, auth: withKey("k") })).rejects.toThrow("16 characters");
  });
});

test("a flood of wrong keys is slowed and told to wait, while a right one passes", async () => {
  const { call } = await lab({ tools: { a: on() }, auth: withKey(long) });
  const answers = [];
  const guesses = Array.from({ length: 150 }, async (_, at) =>
    answers.push(await call("a", `guess-${at}`)),
  );
  expect(await call("a", long)).toBe("ok");
  expect(answers.length).toBeLessThan(30);
  await Promise.all(guesses);
  expect(new Set(answers)).toEqual(new Set([401, 429]));
  expect(await call("a", long)).toBe("ok");
});

describe("with auth, a toolset's command", () => {
  const given = (argument, more) =>
    files({
      "proto.json": JSON.stringify({
        store,
        auth: withKey("${ANN}"),
        envFile: "private/proto.env",
        tools: { files: { protocol: "mcp", command: ["server", argument] } },
        ...more,
      }),
      "private/proto.env": "ANN=secret",
      "notes/today.txt": "",
    });

  test.each([".", "..", "private", "./private/", "--root=private", "notes,private"])(
    "may not be given %s, which holds the env file",
    async (argument) => {
      await expect(open(given(argument))).rejects.toThrow(
        /tools\.files\.command: .* move out of this one the env file \S+proto\.env/,
      );
    },
  );

  const running = (...command) => given("", { tools: { files: { protocol: "mcp", command } } });

  test.each(["server .", "server .; true", 'server "$PWD"'])(
    "nor by a shell's %s",
    async (line) => {
      await expect(open(running("bash", "-lc", line))).rejects.toThrow("the env file");
    },
  );

  test("nor the store itself", async () => {
    const file = given("tasks.db", { store: "sqlite:tasks.db" });
    await expect(open(file)).rejects.toThrow(/the store \S+tasks\.db/);
  });

  test.each([
    ["python", "-c", "print(4 / 2)"],
    ["node", "--env-file=private/proto.env", "server.js"],
  ])("may be %s %s %s", async (...command) => {
    expect((await open(running(...command))).configs.files.command).toEqual(command);
  });

  test("nor a link to it", async () => {
    const file = given("link");
    symlinkSync("private", join(dirname(file), "link"));
    await expect(open(file)).rejects.toThrow("the env file");
  });

  test("nor the store's folder", async () => {
    const file = given("notes", { store: "sqlite:notes/tasks.db" });
    await expect(open(file)).rejects.toThrow(/the store \S+tasks\.db/);
  });

  test("may be given another folder", async () => {
    expect((await open(given("notes"))).configs.files.command).toEqual(["server", "notes"]);
  });
});
