import { expect, test } from "vitest";
import { createRegistry } from "../src/index.js";

const names = createRegistry()
  .list()
  .map(({ name }) => name);

test.each(names)("the paths and hooks listed for %s are its own", async (name) => {
  const registry = createRegistry();
  const summary = ({ paths, importer, claims }) => [paths, importer?.keys, claims?.toString()];
  const listed = structuredClone(summary(registry.placements().find((one) => one.name === name)));
  await registry.setEnabled(name, true);
  expect(listed).toEqual(summary(await registry.get(name)));
});
