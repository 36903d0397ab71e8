import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

const { packageManager } = JSON.parse(readFileSync(`${root}/package.json`, "utf8"));

/** Runs the pinned pnpm through npx, so that a machine needs only Node and npm. Exits if it fails. */
export function pnpm(args, stdio = "inherit") {
  // On Windows npx is a batch file, which takes a shell, and Node quotes nothing for a shell.
  const shell = process.platform === "win32";
  const words = ["--yes", packageManager, ...args].map((word) => (shell ? `"${word}"` : word));
  const { status } = spawnSync("npx", words, {
    cwd: root,
    stdio,
    env: {
      // Each package's build loads the same tools.
      NODE_COMPILE_CACHE: `${root}/node_modules/.cache/node`,
      ...process.env,
      TURBO_TELEMETRY_DISABLED: "1",
      TURBO_NO_UPDATE_NOTIFIER: "1",
    },
    shell,
  });
  if (status !== 0) process.exit(status ?? 1);
}
