import { expect, test } from "vitest";
import { createRegistry } from "../src/index.js";

const names = createRegistry()
  .list()
  .map(({ name }) => name);

test.each(names)("the paths listed for %s are its own", async (name) => {
  const registry = createRegistry();
  const listed = structuredClone(registry.placements().find((one) => one.name === name).paths);
  await registry.setEnabled(name, true);
  expect(listed).toEqual((await registry.get(name)).paths);
});
