import {
  chmodSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { TemporarilyUnavailableError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { expect, onTestFinished, test } from "vitest";
import { legacyClient } from "./clients/mcp.js";
import { protectedServer } from "./peers/oauth-server.js";
import { bin, directory, freshPath, listening, start } from "./processes.js";

const keys = { ada: { key: "ada's key" }, bob: { key: "bob's key" } };
const advice = "run `proto login tracker`";

/** A protected server, and a user with a config for it. Every secret that it gives out is `secret-…`. */
async function setUp({ backend = {}, config = {}, program = bin } = {}) {
  const server = await protectedServer();
  const tracker = { protocol: "mcp", url: server.url, ...backend };
  const opener = "#!/bin/sh\ntouch opened\n";
  const cwd = directory({
    "proto.json": { store: "memory", tools: { tracker }, ...config },
    open: opener,
    "xdg-open": opener,
  });
  for (const name of ["open", "xdg-open"]) chmodSync(join(cwd, name), 0o755);
  const env = { XDG_CONFIG_HOME: cwd, PATH: cwd + delimiter + process.env.PATH };
  const logins = join(cwd, "proto/oauth");

  const processes = [];
  const errors = [];
  const proto = (...args) => {
    processes.push(start([process.execPath, program, ...args], { cwd, env }));
    return processes.at(-1);
  };
  onTestFinished(async () => {
    const outputs = await Promise.all(processes.map((one) => one.stop()));
    expect(JSON.stringify([outputs, errors])).not.toContain("secret-");
    expect(existsSync(join(cwd, "opened"))).toBe(false);
  });

  const files = () => readdirSync(logins).map((name) => join(logins, name));

  return {
    server,
    proto,
    logins,
    files,
    /** Resolves once the stored token is due for a refresh. */
    due() {
      const [, renewAt] = /"renewAt": ?(\d+)/.exec(readFileSync(files()[0], "utf8"));
      return expect.poll(Date.now).toBeGreaterThan(Number(renewAt));
    },
    async login(user, ...args) {
      const command = proto("login", "tracker", ...args);
      await fetch(await command.printed(/http:\S+(?=\n)/), { headers: { cookie: user } });
      return command.ended;
    },
    /** Gives a function that calls the tool through a new gateway: the user's name, or the error. */
    async gateway() {
      const { url } = await listening(proto("serve", "--verbose", "--listen", "127.0.0.1:0"));
      return async (caller) => {
        const headers = caller ? { authorization: `Bearer ${keys[caller].key}` } : {};
        let client;
        try {
          client = await legacyClient(`${url}/mcp/tracker`, undefined, { headers });
          const { content, isError } = await client.callTool({ name: "whoami" });
          if (isError) throw new Error(content[0].text);
          return content[0].text;
        } catch (error) {
          errors.push(error.message, error.data);
          return error.message;
        } finally {
          await client?.close();
        }
      };
    },
  };
}

const times = (count, make) => Array.from({ length: count }, make);

test("a gateway asks for a login, and uses it at once, from a file that only the user can read", async () => {
  const { server, login, gateway, logins, files } = await setUp();
  const whoami = await gateway();
  expect(await whoami()).toContain(`"tracker" needs a login: ${advice}.`);
  expect(server.visits).toEqual([]);

  expect(await login("ada")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Logged in to "tracker".\n$/),
    stderr: "",
  });
  expect(await whoami()).toBe("ada");
  expect(statSync(logins).mode & 0o777).toBe(0o700);
  expect(files().map((file) => statSync(file).mode & 0o777)).toEqual([0o600]);
  expect(readFileSync(files()[0], "utf8")).toContain([...server.accessTokens.keys()][0]);
});

test("`proto call` asks for a login too", async () => {
  const { proto } = await setUp();
  const { code, stderr } = await proto("call", "tracker", '{"tool": "whoami"}').ended;
  expect(stderr).toContain(advice);
  expect(code).toBe(1);
});

test("calls that race in two gateways refresh a refused token once", async () => {
  const { server, login, gateway } = await setUp();
  await login("ada");
  const gateways = await Promise.all([gateway(), gateway()]);
  for (const round of [1, 2]) {
    server.accessTokens.clear();
    const names = await Promise.all(times(10, (_, index) => gateways[index % 2]()));
    expect(names).toEqual(times(10, () => "ada"));
    expect(server.refreshes).toBe(round);
  }
});

test("a token that is due is refreshed before the server refuses it", async () => {
  const { server, login, gateway, due } = await setUp();
  server.lifeSeconds = 1;
  await login("ada");
  server.lifeSeconds = 3600;
  await due();
  const whoami = await gateway();
  expect(await Promise.all(times(5, () => whoami()))).toEqual(times(5, () => "ada"));
  expect(server.refreshes).toBe(1);
});

test("an outage of the issuer costs no login, and no call whose token is still good", async () => {
  const { server, login, gateway, due } = await setUp();
  server.lifeSeconds = 1;
  await login("ada");
  server.lifeSeconds = 3600;
  server.refreshError = new TemporarilyUnavailableError("Try later");
  await due();
  const whoami = await gateway();
  expect(await whoami()).toBe("ada");
  expect(server.refreshes).toBeGreaterThan(0);

  server.accessTokens.clear();
  expect(await whoami()).toContain("temporarily_unavailable");
  server.refreshError = undefined;
  await expect.poll(() => whoami()).toBe("ada");
});

test("a revoked login is tried once, and then a new one is asked for", async () => {
  const { server, login, gateway } = await setUp();
  await login("ada");
  const whoami = await gateway();
  expect(await whoami()).toBe("ada");
  server.accessTokens.clear();
  server.refreshTokens.clear();
  expect(await whoami()).toContain(`needs a new login: ${advice}`);
  expect(await whoami()).toContain(`needs a new login: ${advice}`);
  expect(server.refreshes).toBe(1);
  await login("bob");
  expect(await whoami()).toBe("bob");
});

test("a login for a further scope keeps those that it had", async () => {
  const { server, login, gateway } = await setUp();
  await login("ada");
  const whoami = await gateway();
  server.requiredScopes = ["write"];
  expect(await whoami()).toContain(`needs the scope "write": ${advice}`);
  await login("ada");
  server.requiredScopes = ["read", "write"];
  expect(await whoami()).toBe("ada");
});

test("a caller's own login is theirs alone, and never gives way to the common one", async () => {
  const { server, login, gateway } = await setUp({ config: { auth: { keys } } });
  const whoami = await gateway();
  expect((await login("ada", "--caller", "ada")).stdout).toContain('to "tracker" for ada.');
  expect(await whoami("ada")).toBe("ada");
  expect(await whoami("bob")).toContain(advice);

  await login("team");
  expect([await whoami("ada"), await whoami("bob")]).toEqual(["ada", "team"]);

  for (const tokens of [server.accessTokens, server.refreshTokens]) {
    for (const [token, { user }] of tokens) if (user === "ada") tokens.delete(token);
  }
  expect(await whoami("ada")).toContain("run `proto login tracker --caller ada`");
  expect(await whoami("bob")).toBe("team");
});

test("an Authorization header turns OAuth off", async () => {
  const backend = { headers: { Authorization: "Bearer secret-key" } };
  const { server, proto, gateway, logins } = await setUp({ backend });
  const whoami = await gateway();
  const refusal = await whoami();
  expect(refusal).toContain("401");
  expect(refusal).not.toContain("proto login");

  server.accessTokens.set("secret-key", { user: "robot", scopes: ["read"] });
  expect(await whoami()).toBe("robot");
  expect(await proto("login", "tracker").ended).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("has an Authorization header"),
  });
  expect(server.visits).toEqual([]);
  expect(existsSync(logins)).toBe(false);
});

test("a damaged file is named, and left as it is", async () => {
  const { proto, login, gateway, files } = await setUp();
  await login("ada");
  const [file] = files();
  const damaged = readFileSync(file, "utf8").replace('"secret-', "secret-");
  writeFileSync(file, damaged);

  const message = `${file} is damaged. Delete it, and log in again.`;
  expect(await (await gateway())()).toContain(message);
  expect(await proto("login", "tracker").ended).toMatchObject({
    code: 2,
    stderr: `proto: ${message}\n`,
  });
  expect(readFileSync(file, "utf8")).toBe(damaged);
});

test("a directory that cannot be made is named", async () => {
  const backend = { oauth: { directory: "proto.json/logins" } };
  const { login, gateway } = await setUp({ backend });
  expect(await (await gateway())()).toContain(advice);
  expect(await login("ada")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^proto: Logins cannot be saved in .*proto.json\/logins .*\n$/),
  });
});

test("a login that is refused or interrupted saves nothing", async () => {
  const { proto, login, logins } = await setUp();
  expect(await login("")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('refused the login: "access_denied"'),
  });

  const waiting = proto("login", "tracker");
  const page = new URL(await waiting.printed(/http:\S+(?=\n)/));
  const stray = await fetch(`${page.searchParams.get("redirect_uri")}?code=1&state=other`);
  expect(stray.status).toBe(400);
  expect(await waiting.stop("SIGINT")).toMatchObject({ code: 130, stderr: "" });
  expect(existsSync(logins)).toBe(false);
});

test.each([
  [["trakcer"], 'There is no backend "trakcer".'],
  [
    ["tracker", "--caller", "aad"],
    'There is no caller "aad". Expected one of: anonymous, ada, bob.',
  ],
])("`proto login` refuses %j", async (args, message) => {
  const { proto } = await setUp({ config: { auth: { keys } } });
  expect(await proto("login", ...args).ended).toMatchObject({
    code: 1,
    stderr: `proto: ${message}\n`,
  });
});

test("the bundle logs in and refreshes, and loads the OAuth library only for that", async () => {
  const out = join(directory({ "package.json": { type: "module" } }), "bundle");
  cpSync(dirname(bin), out, { recursive: true });

  // The chunk that holds the library leaves a mark when it is loaded.
  const mark = freshPath();
  const chunks = readdirSync(out)
    .filter((name) => name.endsWith(".js"))
    .map((name) => join(out, name))
    .filter((file) => readFileSync(file, "utf8").includes("parseWwwAuthenticateChallenges"));
  expect(chunks).toHaveLength(1);
  writeFileSync(chunks[0], `require("node:fs").writeFileSync(${JSON.stringify(mark)}, "");`, {
    flag: "a",
  });

  const { server, login, gateway } = await setUp({ program: join(out, "bin.js") });
  expect((await login("ada")).code).toBe(0);
  rmSync(mark);
  const whoami = await gateway();
  expect(await whoami()).toBe("ada");
  expect(existsSync(mark)).toBe(false);
  server.accessTokens.clear();
  expect(await whoami()).toBe("ada");
  expect(existsSync(mark)).toBe(true);
}, 60_000);
