import { configDefaults, defineConfig } from "vitest/config";
import base from "./vitest.config.js";

// Kills and loads that take minutes. Each has the machine to itself.
export default defineConfig({
  ...base,
  test: {
    ...base.test,
    include: ["apps/cli/test/faults/*.test.ts"],
    exclude: configDefaults.exclude,
    fileParallelism: false,
    isolate: true,
    testTimeout: 180_000,
  },
});
