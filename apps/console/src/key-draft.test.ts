import { expect, test } from "vitest";
import { blankDraft, listIn, toRequest } from "./key-draft.js";

test.each([
  [" , ", undefined],
  ["gpt, files/read_*  coder,", ["gpt", "files/read_*", "coder"]],
  ["files/{write, {move,delete}}_*,gpt", ["files/{write,{move,delete}}_*", "gpt"]],
  ['["files/write_*", gpt]', ["files/write_*", "gpt"]],
])("the list %j is read as %j", (text, names) => expect(listIn(text)).toEqual(names));

test("what is empty is not sent, and a budget of 0 is", () => {
  expect(toRequest({ ...blankDraft, name: " ann ", budget: "0", date: "2030-01-31" })).toEqual({
    name: "ann",
    budget: { usd: 0, per: "month" },
  });
});
