import { expect, test } from "vitest";
import { createMessage } from "../message.js";
import { WholeText } from "./reply-text.js";

const say = (text) => ({ type: "text", text });
const put = (id, part) => ({ type: "artifact", artifact: { id, parts: [part] } });
const set = (id, text) => put(id, say(text));
const add = (id, text) => ({ ...set(id, text), append: true });
const end = { type: "end", outcome: "completed", message: createMessage("Bye") };

test.each([
  [
    "artifacts that grow in turn",
    [set("a", "Hel"), set("b", "Wor"), add("a", "lo"), add("b", "ld")],
    "Hello|World",
  ],
  ["a replaced artifact", [set("a", "one"), set("b", "two"), set("a", "ONE")], "ONE|two"],
  ["an artifact given again", [set("a", "one"), set("b", "two"), set("a", "one")], "one|two"],
  ["text around an artifact", [say("one"), set("a", "A"), say("two"), end], "one|A|two|Bye"],
  ["text around data", [say("one"), put("a", { type: "data", data: 1 }), say("two")], "one|1|two"],
  [
    "text and an artifact that grow in turn",
    [set("a", "Hel"), say("Wor"), add("a", "lo"), say("ld")],
    "Hello|World",
  ],
  ["pieces in a row", [say("a"), say("b"), set("a", "c"), add("a", "d"), add("a", "e")], "ab|cde"],
  ["an emptied artifact", [say("one"), set("a", "A"), set("a", "")], "one"],
  ["a restart", [say("one"), set("a", "A"), { type: "restart" }, add("a", "B"), say("2")], "B|2"],
])("the whole reply of %s", (_name, events, expected) => {
  const output = new WholeText();
  expect(events.flatMap((event) => output.add(event))).toEqual([]);
  const pieces = output.flush().map(({ text, isApart }) => (isApart ? `|${text}` : text));
  expect(pieces.join("")).toBe(expected);
  expect(output.flush()).toEqual([]);
});
