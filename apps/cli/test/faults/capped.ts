import { expect, onTestFinished } from "vitest";
import { serve } from "../processes.js";

/** Starts `proto serve` in `cwd` with a heap of so many MiB, until the test ends. */
export async function serveCapped(cwd, heapMiB = 1024, env = {}) {
  const NODE_OPTIONS = `--max-old-space-size=${heapMiB}`;
  const gateway = await serve(cwd, { env: { NODE_OPTIONS, ...env } });
  onTestFinished(() => gateway.stop("SIGKILL"));
  return {
    ...gateway,
    async expectAlive() {
      expect(gateway.output.stderr).not.toContain("out of memory");
      expect((await fetch(`${gateway.url}/healthz`)).status).toBe(200);
    },
  };
}
