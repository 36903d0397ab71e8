import { configDefaults, defineConfig } from "vitest/config";
import base from "./vitest.config.js";

/** These have bounds on time, ours or a peer's, which other tests on the same cores would break. */
const alone = [
  "packages/tasks-postgres/interop/{faults,cut-off}.test.ts",
  "packages/openclaw/interop/*.test.ts",
];

const project = (name: string, include: string[], exclude: string[] = []) => ({
  ...base,
  test: {
    ...base.test,
    name,
    include,
    exclude: [...configDefaults.exclude, ...exclude],
    isolate: true,
    testTimeout: 120_000,
    hookTimeout: 600_000,
  },
});

const workspaces = "{packages,apps,examples}/*";

// Tests whose peers are too large for `npm test`, or that start too many processes for its five minutes.
export default defineConfig({
  test: {
    maxWorkers: base.test?.maxWorkers,
    projects: [
      project(
        "shared",
        [`${workspaces}/interop/**/*.test.ts`, `${workspaces}/test/**/*.slow.test.ts`],
        alone,
      ),
      project("alone", alone),
    ],
  },
});
