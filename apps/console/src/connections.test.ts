import { expect, test } from "vitest";
import { holdConnection } from "./connections.js";

test("of six that ask for a connection at once, three get one", async () => {
  const asked = await Promise.allSettled(Array.from({ length: 6 }, holdConnection));
  const held = asked.filter(({ status }) => status === "fulfilled");
  for (const { value: release } of held) release();
  expect(held).toHaveLength(3);
});
