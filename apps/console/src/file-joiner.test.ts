import { expect, test } from "vitest";
import { Log } from "./log.js";

const file = (content, fields = {}) => ({
  type: "file",
  bytes: Buffer.from(content, "latin1").toString("base64"),
  ...fields,
});
const event = (parts, { name, ...flags } = {}) => ({
  type: "artifact",
  artifact: { id: "a", name, parts },
  ...flags,
});
const chunks = (...parts) => parts.map((part, index) => event([part], { append: index > 0 }));

function partsOf(events) {
  const log = new Log();
  log.catchUp(events);
  return log.pages[0][0].artifact.parts;
}

test("a file's chunks are one file, however they are cut, padded and sent", () => {
  const content = String.fromCharCode(...Array(256).keys());
  const fields = { name: "all.bin", mediaType: "application/octet-stream" };
  for (const size of [1, 2, 3, 4, 5, 100]) {
    const [first, ...rest] = content.match(new RegExp(`[^]{1,${size}}`, "g"));
    for (const later of [{}, fields]) {
      const parts = [file(first, fields), ...rest.map((one) => file(one, later))];
      const whole = file(content, { ...fields, chunks: parts.map(({ bytes }) => bytes) });
      expect(partsOf(chunks(...parts))).toEqual([whole]);
      expect(partsOf([event(parts)])).toEqual([whole]);
    }
  }
});

test("parts with no name are one file if they are appended, or their artifact is named as a file", () => {
  const parts = [file("a"), { type: "file", bytes: "-_8" }];
  expect(partsOf(chunks(...parts))).toMatchObject([file("a\xfb\xff")]);
  expect(partsOf([event(parts, { name: "a.bin" })])).toMatchObject([file("a\xfb\xff")]);
  expect(partsOf([event(parts, { name: "Attachments" })])).toEqual(parts);
});

test("the chunks of two named files may alternate", () => {
  const a = { name: "a" };
  const b = { name: "b" };
  const events = chunks(file("1", a), file("2", b), file("3", a), file("4", b));
  expect(partsOf(events)).toMatchObject([file("13", a), file("24", b)]);
});

test.each([
  ["with other names", chunks(file("1", { name: "a" }), file("2", { name: "b" }))],
  ["of other types", chunks(file("1", { mediaType: "a/a" }), file("2", { mediaType: "b/b" }))],
  ["at other addresses", chunks(file("1", { uri: "x:a" }), file("2", { uri: "x:b" }))],
  ["that each begin as a picture", chunks(file("\x89PNG\r\n\x1a\n1"), file("\x89PNG\r\n\x1a\n2"))],
  ["with text between", chunks(file("1"), { type: "text", text: "and" }, file("2"))],
  [
    "after the last chunk",
    [event([file("1")], { last: true }), event([file("2")], { append: true })],
  ],
  ["that are not base64", chunks(file("1"), { type: "file", bytes: "?" })],
])("files %s stay apart", (_how, events) => {
  expect(partsOf(events)).toEqual(events.flatMap(({ artifact }) => artifact.parts));
});
