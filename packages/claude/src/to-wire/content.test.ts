import { expect, test, vi } from "vitest";
import { toMessages } from "./content.js";

test("a picture that another model made goes back as its name, since only a user's turn may hold one", () => {
  const parts = [{ type: "file", name: "cat.png", mediaType: "image/png", bytes: "AAAA" }];
  const warn = vi.fn();
  const turns = ["user", "assistant"].map((role) => ({ role, parts }));
  expect(toMessages(turns, warn).map(({ content }) => content)).toEqual([
    [expect.objectContaining({ type: "image" })],
    [{ type: "text", text: expect.stringContaining("cat.png") }],
  ]);
  expect(warn.mock.calls).toEqual([[expect.objectContaining({ feature: "files" })]]);
});
