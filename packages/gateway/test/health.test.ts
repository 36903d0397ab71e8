import { writeFileSync } from "node:fs";
import { createContext, createMessage, defineAgent, ProtoError, Registry } from "@proto/core";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { files, open } from "./harness.js";
import { never } from "./lab.js";

const refused = new ProtoError("backend_failed", "The key is wrong.", { fault: "key" });
const down = new ProtoError("unavailable", "It is down.");
const undone = new ProtoError("backend_failed", "It cannot be done.");
const lab = { protocol: "lab" };
const keyOf = (id) => `${id}-0123456789abcdef0123`;

/** Each call of a backend does as `acts[NAME]` says, and `acts.list` is for lists of tools. */
async function site(config) {
  const acts = {};
  const hooks = {};
  const connect = (portOf) => (_settings, options) => {
    hooks[options.name] = options;
    const port = portOf(async (context) => acts[options.name]?.(context));
    return { port, state: "connected", check: async () => acts.setup?.(), close: async () => {} };
  };
  const adapter = {
    name: "lab",
    version: "1.0.0",
    capabilities: [],
    config: z.looseObject({}),
    connect: {
      agent: connect((act) => defineAgent({ name: "agent" }, (_, context) => act(context))),
      toolset: connect((act) => ({
        listTools: async (context) => (await acts.list?.(context)) ?? [],
        callTool: async (_, context) => (await act(context)) ?? { parts: [] },
      })),
      model: connect((act) => ({
        async *generate(_, context) {
          await act(context);
          yield { type: "end", reason: "stop" };
        },
      })),
    },
  };
  const given = typeof config === "string" ? config : { store: "memory", ...config };
  const gateway = await open(given, { registry: new Registry([adapter]) });

  async function call(name, id = "anonymous") {
    const { kind, port } = gateway.backends("").get(name, { id });
    const context = createContext({ caller: { id } });
    if (kind === "toolset") return port.callTool({ name: "work" }, context).catch(() => {});
    const events =
      kind === "model"
        ? port.generate({ turns: [] }, context)
        : port.run(createMessage("Hi"), context);
    await Array.fromAsync(events).catch(() => {});
  }
  async function api(key, path, body) {
    const init = body && { method: "POST", body: JSON.stringify(body) };
    const url = `http://localhost/console/api${path}`;
    return (
      await gateway.fetch(new Request(url, { ...init, headers: { "x-api-key": key } }))
    ).json();
  }
  const status = (name) => gateway.status().find((one) => one.name === name);
  return { gateway, acts, hooks, call, api, status };
}

const fails = (error) => vi.fn(() => Promise.reject(error));

describe("calls", () => {
  test.each(["agents", "tools", "models"])("show how one of the %s is doing", async (section) => {
    const { acts, call, status } = await site({ [section]: { a: lab } });
    expect(status("a")).toMatchObject({ health: "unchecked", state: "idle", seenAt: undefined });
    acts.a = fails(refused);
    await call("a");
    expect(status("a")).toMatchObject({
      health: "failing",
      state: "failed",
      problem: refused.message,
    });
    acts.a = undefined;
    await call("a");
    expect(status("a")).toMatchObject({
      health: "working",
      state: "connected",
      seenAt: expect.any(Number),
    });
    expect(status("a").problem).toBeUndefined();
  });

  test.each([
    ["a bad request", fails(new ProtoError("invalid_request", "No."))],
    ["an unknown tool", fails(new ProtoError("not_found", "No."))],
    ["a cancel", fails(new ProtoError("cancelled", "No."))],
    ["a limit of ours", fails(new ProtoError("rate_limited", "No."))],
    ["a tool error", () => ({ parts: [], isError: true })],
    [
      "the server's own error for a tool",
      fails(new ProtoError("backend_failed", "No.", { native: { lab: {} } })),
    ],
  ])("%s changes nothing", async (_, act) => {
    const { acts, call, status } = await site({ tools: { a: lab } });
    const seen = [];
    for (const next of [act, undefined, act, fails(down), act]) {
      acts.a = next;
      await call("a");
      seen.push(status("a").health);
    }
    expect(seen).toEqual(["unchecked", "working", "working", "failing", "failing"]);
  });

  test("a caller's own credentials say nothing of the gateway's", async () => {
    const { acts, call, status } = await site({
      auth: { keys: { ann: { key: keyOf("ann") } } },
      tools: { a: { ...lab, callers: { ann: {} } } },
    });
    acts.a = fails(refused);
    await call("a", "ann");
    expect(status("a").health).toBe("unchecked");
    await call("a", "bob");
    acts.a = undefined;
    await call("a", "ann");
    expect(status("a").health).toBe("failing");
  });
});

describe("a failure that may be its caller's own", () => {
  const noLogin = new ProtoError("unauthenticated", "Log in.");

  test.each([
    ["agents", undone],
    ["agents", noLogin],
    ["tools", noLogin],
    ["models", new ProtoError("not_found", "No such model.")],
  ])(
    "counts at the third in a row, for one of the %s that has worked: %s",
    async (section, error) => {
      const { acts, call, status } = await site({ [section]: { a: lab } });
      const bad = fails(error);
      const seen = [];
      for (acts.a of [undefined, bad, bad, undefined, bad, bad, bad]) {
        await call("a");
        seen.push(status("a").health);
      }
      expect(seen).toEqual([...Array(6).fill("working"), "failing"]);
    },
  );

  test("counts once for a caller other than the one last served", async () => {
    const { acts, call, status } = await site({ agents: { a: lab } });
    await call("a", "ann");
    acts.a = fails(undone);
    for (const id of ["bob", "bob", "bob", "bob", "cy"]) await call("a", id);
    expect(status("a").health).toBe("working");
    await call("a", "ann");
    expect(status("a").health).toBe("failing");
  });

  test("counts at once for an agent that has only passed a check", async () => {
    const { gateway, acts, call, status } = await site({ agents: { a: lab } });
    await gateway.probe();
    acts.a = fails(noLogin);
    await call("a");
    expect(status("a")).toMatchObject({ health: "failing", problem: "Log in." });
  });
});

test("an agent fails with its model, and a reload clears only what it changes", async () => {
  const config = { store: "memory", models: { m: lab, other: lab }, agents: { a: { model: "m" } } };
  const { gateway, acts, call, status } = await site(config);
  await call("a");
  expect(status("a").health).toBe("working");
  acts.m = acts.other = fails(refused);
  await Promise.all([call("m"), call("other")]);
  expect(status("a")).toMatchObject({
    state: "failed",
    problem: 'Its model "m" is failing. The key is wrong.',
  });
  expect(await gateway.probe({ only: "a" })).toMatchObject([{ result: "failed" }]);

  await gateway.reload({ ...config, models: { m: { ...lab, apiKey: "new" }, other: lab } });
  expect(["a", "m", "other"].map((name) => status(name).health)).toEqual([
    "unchecked",
    "unchecked",
    "failing",
  ]);
  expect(JSON.stringify([status("a"), status("m")])).not.toContain("wrong");
});

test("an agent on a route fails only when every target does", async () => {
  const { acts, call, status } = await site({
    models: { m: lab, n: lab },
    agents: { a: { model: "pool" } },
    routes: [{ match: { name: "pool" }, target: "m", fallback: ["n"] }],
  });
  acts.m = fails(refused);
  await call("a");
  expect([status("m").state, status("a").health]).toEqual(["resting", "working"]);
  acts.n = fails(down);
  await call("a");
  expect(status("a").problem).toContain('Its model "pool" is failing.');
});

test("what `check` finds shows at once, and goes when it is mended", async () => {
  const { gateway, acts, status } = await site({ tools: { a: lab } });
  acts.setup = fails(new ProtoError("invalid_config", "No such command."));
  await gateway.check();
  expect(status("a")).toMatchObject({ state: "failed", problem: "No such command." });
  acts.setup = undefined;
  await gateway.check();
  expect(status("a").health).toBe("unchecked");
});

describe("a probe", () => {
  test("gets through a breaker and a rest, ends them, and leaves the routes", async () => {
    const { gateway, acts, call, status } = await site({
      models: {
        m: { ...lab, limits: { breaker: { failures: 1, reset: "1h" } } },
        n: lab,
        spare: lab,
      },
      routes: [{ match: { name: "n" }, target: "n", fallback: ["spare"] }],
    });
    const states = () => [status("m").state, status("n").state];
    Object.assign(acts, { m: fails(down), n: fails(refused) });
    await Promise.all([call("m"), call("n")]);
    expect(await gateway.probe({ only: "n" })).toMatchObject([{ result: "failed" }]);
    expect(states()).toEqual(["resting", "resting"]);
    acts.m = acts.n = undefined;
    await gateway.probe();
    expect(states()).toEqual(["connected", "connected"]);
    expect(gateway.router.rules()).toHaveLength(1);
  });

  test("is shared by all who ask meanwhile, and is given up in time", async () => {
    const { gateway, acts, status } = await site({ tools: { a: lab } });
    acts.list = vi.fn(({ signal }) => never(signal));
    const probes = [gateway.probe({ timeoutMs: 20 }), gateway.probe()];
    expect(status("a").isChecking).toBe(true);
    await Promise.all(probes);
    expect(acts.list).toHaveBeenCalledOnce();
    expect(status("a")).toMatchObject({ isChecking: false, problem: "No answer in 0.02 s." });
  });

  test("does not clear an agent that describes itself and fails its tasks", async () => {
    const { gateway, acts, call, status } = await site({ agents: { a: lab } });
    acts.a = fails(refused);
    await call("a");
    await gateway.probe();
    expect(status("a")).toMatchObject({ health: "failing", check: { result: "unproven" } });
  });

  test("is no call in a backend's chart", async () => {
    const { gateway, status } = await site({ models: { m: lab } });
    expect(await gateway.probe()).toMatchObject([{ result: "ok" }]);
    expect(status("m").series.filter(({ calls }) => calls > 0)).toEqual([]);
  });

  test("is not held against a backend that our own limit keeps it from", async () => {
    const { gateway, call, status } = await site({
      models: { m: { ...lab, limits: { rate: "1/h" } } },
    });
    await call("m");
    expect(await gateway.probe()).toMatchObject([{ result: "unproven" }]);
    expect(status("m").health).toBe("working");
  });
});

describe("operators alone", () => {
  const keys = {
    bob: { key: keyOf("bob") },
    olga: { key: keyOf("olga"), approve: ["a"] },
    root: { key: keyOf("root"), admin: true },
  };

  test.each([{}, { auth: { keys } }])(
    "read a dead child's last lines, and check: %#",
    async (auth) => {
      const { gateway, acts, hooks, call, api } = await site({
        ...auth,
        agents: { a: { ...lab, apiKey: "sk-of-the-child" } },
      });
      acts.a = fails(down);
      await call("a");
      hooks.a.onExit(down, ["Using sk-of-the-child", "x".repeat(9000)], false);
      const { backends } = await api(gateway.operatorToken, "/backends");
      expect(backends[0].lastLines).toEqual(["Using [secret]", `${"x".repeat(499)}…`]);
      expect(JSON.stringify(await api(keyOf("bob"), "/backends"))).not.toMatch(/Using|config/);
      expect((await api(keyOf("bob"), "/checks", {})).error.code).toBe("forbidden");
      expect((await api(gateway.operatorToken, "/checks", {})).backends[0].health).toBe("working");
    },
  );

  test("read no secret of a child's environment there", async () => {
    const env = {
      PRIVATE_KEY: "first-line\nsecond-line",
      STRIPE_SK: "sk_live_51Habcdefghijklmnop",
      HOOK: "https://hooks.example/T0/4bcdefghijklmnopqrstuvwx",
      MODEL: "claude-sonnet-4-5-20250929",
    };
    const { acts, hooks, call, status } = await site({ agents: { a: { ...lab, env } } });
    acts.a = fails(down);
    await call("a");
    hooks.a.onExit(down, Object.values(env).join("\n").split("\n"), false);
    expect(status("a").lastLines).toEqual([
      "[secret]",
      "[secret]",
      "[secret]",
      "https://hooks.example/T0/[secret]",
      env.MODEL,
    ]);
  });

  test("check their own agents, and no others", async () => {
    const { api } = await site({ auth: { keys }, agents: { a: lab, b: lab } });
    const { backends } = await api(keyOf("olga"), "/checks", {});
    expect(backends.map(({ health }) => health)).toEqual(["working", "unchecked"]);
    expect((await api(keyOf("olga"), "/checks", { backend: "b" })).error.code).toBe("forbidden");
    expect((await api(keyOf("root"), "/checks", { backend: "c" })).error.code).toBe("not_found");
  });
});

test.each([
  "models: { m: { protocol: lab, apiKey: *hunter-hunter } }",
  "auth: { keys: { ann: { key:hunter-hunter: 1 } } }",
  "hunter4hunter4hunter4hunter: 1",
  `agents: { a: { model: "\${MISPLACED}" } }`,
])("a rejected edit is kept without its secrets until a good one comes: %s", async (text) => {
  const file = files({ "proto.yaml": "store: memory" });
  const { gateway } = await site(file);
  vi.stubEnv("MISPLACED", "sk-hunter5hunter5hunter5");
  onTestFinished(() => vi.unstubAllEnvs());
  writeFileSync(file, text);
  await expect(gateway.reload()).rejects.toThrow("hunter");
  const { message } = gateway.configStatus().rejected;
  expect(message).toMatch(/proto\.yaml.*\[secret\]/);
  expect(message).not.toContain("hunter");

  writeFileSync(file, "store: memory\nquestionTimeout: 1h");
  await gateway.reload();
  expect(gateway.configStatus()).toEqual({
    needRestart: { keys: ["questionTimeout"], at: expect.any(Number) },
  });
});
