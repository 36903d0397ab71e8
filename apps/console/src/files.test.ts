import { expect, test } from "vitest";
import { asDocument, nameOf, plainName, textIn } from "./files.js";

test("a file is named by itself, by its artifact, by its address, or by its type", () => {
  expect(nameOf({ name: "Makefile", mediaType: "text/plain" }, "Build")).toBe("Makefile");
  expect(nameOf({ name: "tmp81.pdf" }, "report.pdf")).toBe("report.pdf");
  expect(nameOf({ name: "blob" }, "report.pdf")).toBe("report.pdf");
  expect(nameOf({ name: "shot.png" }, "example.com")).toBe("shot.png");
  expect(nameOf({ mediaType: "text/csv; charset=utf-8" }, "Sales v1.2")).toBe("Sales v1.2.csv");
  expect(nameOf({ mediaType: "text/plain" }, "notes.md")).toBe("notes.md");
  expect(nameOf({ uri: "file:///a/my%20notes.md?x=/y" }, "read_file")).toBe("my notes.md");
  expect(nameOf({ uri: "data:image/png;base64,AA/A", mediaType: "image/png" })).toBe("file.png");
  expect(nameOf({ mediaType: "constructor" })).toBe("file");
  expect(plainName("../a\\b\n\u202efdp.exe")).toBe(".._a_b fdp.exe");
});

test("a file is text by its type and its content", () => {
  const file = (content, fields) => ({ bytes: Buffer.from(content).toString("base64"), ...fields });
  expect(textIn(file("é", { mediaType: "application/ld+json" }))).toBe("é");
  expect(textIn(file("é", {}))).toBe("é");
  expect(textIn(file("é", { mediaType: "application/x-go", uri: "x:a" }))).toBe("é");
  expect(textIn(file([0xe9], { mediaType: "text/plain; charset=latin1" }))).toBe("é");
  expect(textIn(file([0x61, 0xc3], { mediaType: "text/plain" }))).toBe("a");
  expect(textIn(file([0xff, 0x61], { mediaType: "text/plain" }))).toBeUndefined();
  expect(textIn(file([0, 1], {}))).toBeUndefined();
  expect(textIn(file("%PDF", { mediaType: "application/pdf", uri: "x:a" }))).toBeUndefined();
});

test("several values are one JSON array, or lines where the name says so", () => {
  const parts = [1, { a: 2 }].map((data) => ({ type: "data", data }));
  expect(JSON.parse(asDocument(parts, "rows").text)).toEqual([1, { a: 2 }]);
  expect(asDocument(parts, "rows.jsonl")).toEqual({ name: "rows.jsonl", text: '1\n{"a":2}' });
});
