import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import manifest from "../package.json" with { type: "json" };
import { installAndCall, snapshot, useOldestNode } from "./checkout.js";

test("the CLI installs from a git URL on Node 20, and serves a call", async () => {
  await useOldestNode();
  const url = `git+${pathToFileURL(await snapshot())}`;
  expect(await installAndCall(["--install-links", "--allow-git=all", url])).toBe(manifest.version);
}, 900_000);
