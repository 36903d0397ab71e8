import { expect, test, vi } from "vitest";
import { createMemoryStore } from "../src/index.js";
import { engine } from "./harness.js";

test("tasks that have no expiry go by the longest retention of the store's engines", async () => {
  const store = createMemoryStore();
  const prune = vi.spyOn(store, "prune");
  for (const retentionMs of [3_600_000, 60_000]) {
    prune.mockClear();
    engine({ store, retentionMs });
    await expect.poll(() => prune).toHaveBeenCalled();
    const [now, { before }] = prune.mock.lastCall;
    expect(now - before).toBe(3_600_000);
  }
});
