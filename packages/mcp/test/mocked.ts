import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { sdk1 } from "./hosts.js";
import { isRunning, scratch } from "./processes.js";
import { connect, serve } from "./support.js";

export const mockCommand = [process.execPath, fileURLToPath(new URL("mock.js", import.meta.url))];

/** The mock as a backend, and the pids of the children that it has had. mock.js explains its flags. */
export function mock({ env, ...settings } = {}) {
  const directory = scratch();
  const STARTS = join(directory, "starts");
  const BROKEN = join(directory, "broken");
  const config = { command: mockCommand, env: { STARTS, BROKEN, ...env }, ...settings };
  const started = () =>
    existsSync(STARTS) ? readFileSync(STARTS, "utf8").trim().split("\n").map(Number) : [];
  const flag = (name) => join(directory, `flag ${name}`);
  return {
    raise: (name) => writeFileSync(flag(name), ""),
    raised: (...names) =>
      expect.poll(() => names.filter((name) => !existsSync(flag(name)))).toEqual([]),
    ...connect(config, { name: "mock" }),
    started,
    running: () => started().filter(isRunning),
    brokenFile: BROKEN,
  };
}

/** The mock behind our server. `join` connects an official client to it, as `user`. */
export async function served(settings, options) {
  const backend = mock(settings);
  const authenticate = (http) => ({ id: http.header("x-user") ?? "anonymous" });
  const server = await serve.http({ tools: { mock: backend.port }, authenticate, ...options });
  const url = `${server.url}/mock`;
  const join = ({ user = "ann", host = sdk1, ...handlers } = {}) =>
    host({ url, headers: { "x-user": user } }, handlers);
  return { ...backend, url, join };
}

export const saying = (said) => ({ action: "accept", content: { said } });
