// A throw-away npm registry on loopback: Verdaccio, with no link to any other.
import { onTestFinished, vi } from "vitest";
import { fromNpm } from "../../../packages/testing/interop/install.js";
import { closedPort, directory, start } from "../test/processes.js";

const verdaccio = fromNpm("verdaccio", "6.10.4", "verdaccio/bin/verdaccio");

export async function startRegistry() {
  await verdaccio.install();
  const url = await closedPort();
  const cwd = directory({
    "config.json": {
      storage: "./storage",
      auth: { htpasswd: { file: "./htpasswd" } },
      packages: { "@proto/*": { access: "$all", publish: "$all" } },
      web: { enable: false },
      log: { type: "stdout", level: "error" },
    },
  });
  const args = ["--config", "config.json", "--listen", url];
  const server = start([process.execPath, verdaccio.path, ...args], { cwd });
  onTestFinished(() => server.stop());
  await vi.waitFor(() => fetch(`${url}/-/ping`), { timeout: 60_000, interval: 200 });
  return {
    url,
    /** npm publishes only with a token, though this registry asks for none. */
    login: `${url.slice("http:".length)}/:_authToken=none\n`,
    /** The manifest of each published version. */
    versionsOf: async (name) => (await (await fetch(`${url}/${name}`)).json()).versions ?? {},
  };
}
