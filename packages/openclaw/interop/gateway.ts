// The real OpenClaw gateway, with the example's config, in a home of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { listen } from "@proto/testing";
import { vi } from "vitest";
import { fromNpm } from "../../testing/interop/install.js";

export const program = fromNpm("openclaw", "2026.9.6", "openclaw/openclaw.mjs");
export const example = fileURLToPath(new URL("../../../examples/openclaw", import.meta.url));

export async function startOpenClaw(modelUrl, tries = 3) {
  const home = mkdtempSync(join(tmpdir(), "proto-openclaw-"));
  copyFileSync(join(example, "openclaw.json"), join(home, "openclaw.json"));
  const free = await listen(() => {});
  await free.close();
  const { port } = new URL(free.url);
  const token = crypto.randomUUID();
  const switches = [
    "DISABLE_BONJOUR",
    "NO_RESPAWN",
    "NO_AUTO_UPDATE",
    "SKIP_CHANNELS",
    "SKIP_CRON",
  ];
  const env = {
    ...Object.fromEntries(switches.map((name) => [`OPENCLAW_${name}`, "1"])),
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: home,
    MODEL_URL: modelUrl,
    MODEL: "m",
    OPENCLAW_STATE_DIR: join(home, "state"),
    OPENCLAW_CONFIG_PATH: join(home, "openclaw.json"),
    OPENCLAW_GATEWAY_TOKEN: token,
    OPENCLAW_EXEC_SHELL_SNAPSHOT: "0",
  };
  const args = [program.path, "gateway", "--port", port];
  const child = spawn(process.execPath, args, { cwd: home, env });
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (log += chunk));
  const ended = once(child, "exit");
  async function close() {
    child.kill("SIGKILL");
    await ended;
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
  const isUp = async () =>
    child.exitCode !== null || (await fetch(`${free.url}/readyz`).catch(() => undefined))?.ok;
  const started = await vi.waitUntil(isUp, { timeout: 240_000, interval: 500 }).catch(() => false);
  if (!started || child.exitCode !== null) {
    await close();
    // It gives a thread of its own five seconds to start, which a busy machine can miss.
    if (tries > 1 && log.includes("heartbeat did not become ready"))
      return startOpenClaw(modelUrl, tries - 1);
    throw new Error(`OpenClaw did not start:\n${log}`);
  }
  return { url: `ws://127.0.0.1:${port}`, token, close };
}
