import { expect, test } from "vitest";
import { withoutRepeats } from "./catch-up.js";

test("of a file in chunks that is given again, only the new chunks are passed on", async () => {
  const chunks = ["a", "b", "c"].map((text) => ({ type: "file", name: "f", bytes: btoa(text) }));
  const event = (parts, append?) => ({ type: "artifact", artifact: { id: "a", parts }, append });
  const log = [event([chunks[0]]), event([chunks[1]], true)];
  const passed = [];
  for await (const one of withoutRepeats([event(chunks)], async () => log)) passed.push(one);
  expect(passed).toEqual([event([chunks[2]], true)]);
});
