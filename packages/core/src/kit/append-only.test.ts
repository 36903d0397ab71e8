import { expect, test } from "vitest";
import { renderEvent } from "../output.js";
import { AppendOnly } from "./append-only.js";

const text = (text) => ({ type: "text", text });
const put = (...parts) => ({ type: "artifact", artifact: { id: "a", parts } });
const set = (...pieces) => put(...pieces.map(text));
const add = (piece) => ({ ...set(piece), append: true });
const data = { type: "data", data: 1 };
const restart = { type: "restart" };

test.each([
  ["the same again", [add("ha"), add("ha"), set("haha")], "haha"],
  ["more of the same, however it is cut", [add("h"), add("aha"), set("ha", "ha!")], "haha!"],
  ["each snapshot of a growing text", [set("a"), set("ab"), set("abc")], "abc"],
  ["half of a character, and then all of it", [set("\ud83c"), set("🎉")], "🎉"],
  ["more parts", [put(data), put(data, text("x"))], "1x"],
  ["other text", [set("draft"), set("final")], "draft|final"],
  ["less text", [set("haha"), set("ha")], "haha|ha"],
  ["a restart", [text("Hel"), set("a"), restart, text("Hello"), set("a")], "Hela|Helloa"],
  ["a restart before any output", [restart, text("Hello")], "Hello"],
])("what a stream shows of %s", (_name, events, shown) => {
  const output = new AppendOnly();
  const pieces = events.map((given) => {
    const { notice, event } = output.next(given);
    return (notice ? "|" : "") + (event ? renderEvent(event) : "");
  });
  expect(pieces.join("")).toBe(shown);
});

test.each([
  [{}, "ONE", "An earlier piece of output was replaced. Its new version follows."],
  [{ name: "plan" }, "ONE", '"plan" was replaced. Its new version follows.'],
  [{}, "", "An earlier piece of output was withdrawn."],
])("a notice voids only the artifact that was replaced: %j by %j", (fields, next, notice) => {
  const output = new AppendOnly();
  output.next(set("one"));
  output.next({ type: "artifact", artifact: { id: "b", parts: [text("two")] } });
  const artifact = { id: "a", ...fields, parts: [text(next)] };
  expect(output.next({ type: "artifact", artifact }).notice).toBe(notice);
});
