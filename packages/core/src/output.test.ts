import { expect, test } from "vitest";
import { collectOutput } from "./output.js";

test("appended files stay apart, since nothing says that they are chunks of one", () => {
  const files = ["one", "two"].map((text) => ({ type: "file", bytes: btoa(text) }));
  const events = files.map((file, index) => ({
    type: "artifact",
    artifact: { id: "a", parts: [file] },
    append: index > 0,
  }));
  expect(collectOutput(events).artifacts).toEqual([{ id: "a", parts: files }]);
});
