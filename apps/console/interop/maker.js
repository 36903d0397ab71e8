// An agent that makes artifacts and long logs. Its message is the name of a scene.
import { setTimeout as sleep } from "node:timers/promises";

export const everyByte = Buffer.from([...Array(256).keys()]);
export const picture = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);
export const table = "name,city\r\nZoë,東京\r\n";
export const lines = (count, word = "line") =>
  Array.from({ length: count }, (_, index) => `${word} ${index}\n`);

const text = (text) => ({ type: "text", text });
const data = (data) => ({ type: "data", data });
const file = (content, fields) => ({
  type: "file",
  bytes: Buffer.from(content).toString("base64"),
  ...fields,
});
const artifact = (id, name, ...parts) => ({ type: "artifact", artifact: { id, name, parts } });
const more = (id, part) => ({ ...artifact(id, undefined, part), append: true });
const tool = (index, fields) => ({ type: "tool", activity: { id: `${index}`, ...fields } });
const step = (index) =>
  tool(index, { title: `Step ${index}`, status: "running", input: { path: `input ${index}` } });

function* inChunks(id, content, size, fields) {
  const bytes = Buffer.from(content);
  yield artifact(id, id, file(bytes.subarray(0, size), fields));
  for (let at = size; at < bytes.length; at += size)
    yield more(id, file(bytes.subarray(at, at + size)));
}

function* steps(count) {
  for (let index = 0; index < count; index++) {
    yield step(index);
    yield tool(index, { status: "completed", output: [text(`output ${index}`)] });
  }
}

const scenes = {
  *artifacts() {
    yield artifact("void", "draft.txt", text("a draft"));
    yield step(0);
    yield { type: "restart" };
    yield artifact("notes", "notes.md", text("# Caf"));
    yield more("notes", text("é \ud83d"));
    yield more("notes", text("\ude00\n"));
    yield artifact("totals", "totals", data({ id: 12345678901234567890n }));
    yield* inChunks("Every byte", everyByte, 100, { name: "all.bin" });
    yield* inChunks("table.csv", table, 13, { mediaType: "text/csv" });
    yield* inChunks("chart", picture, 25, { mediaType: "image/png" });
    yield artifact("replaced", "old.txt", text("old"));
    yield artifact("replaced", "new.txt", text("new"));
    yield artifact("nameless", undefined, text("no name"));
    yield artifact("hiding", "logs/\u202etxt.log", text("hidden"));
    yield artifact("mixed", "mixed", text("Sum:"), data({ sum: 3 }));
    yield artifact("pair", "Two files", file("1", { name: "one.txt" }));
    yield more("pair", file("2", { name: "two.txt" }));
    const rows = ["a\n", "b\n", "c\n"].map((row) => file(row, { name: "rows.csv" }));
    yield artifact("at once", "rows.csv", ...rows);
    yield artifact("beside", "report.pdf", text("Here it is."), file("%PDF", { name: "tmp.pdf" }));
    yield artifact("far", "Elsewhere", { type: "file", uri: "https://elsewhere.invalid/a.pdf" });
    yield artifact("long", "long.log", file(lines(20_000).join(""), { mediaType: "text/plain" }));
  },
  async *stream({ signal }) {
    yield artifact("early", "early.txt", text(lines(200, "early").join("")));
    yield step(0);
    for (let index = 0; !signal.aborted; index++) {
      yield text(`line ${index}\n`);
      await sleep(5);
    }
  },
  *long() {
    yield* steps(2000);
    yield* lines(20_000).map(text);
  },
  *rows() {
    for (let row = 0; row < 500; row++) yield more("rows", data({ row }));
  },
  async *asksLate(context) {
    yield* steps(300);
    yield artifact("big", "big.txt", text(lines(2000).join("")));
    yield* scenes.asks(context);
  },
  async *asks({ ask }) {
    const diff = `--- a\n+++ a\n@@ -0,0 +1,500 @@\n${lines(500, "+added").join("")}`;
    await ask({
      kind: "permission",
      text: "May I write it all?",
      action: { id: "write", input: { content: lines(8000) }, output: [text(diff)] },
      options: [{ id: "yes", label: "Approve", effect: "allow_once" }],
    });
    yield text(`${lines(100).join("")}Written.`);
  },
};

export default {
  describe: () => ({ name: "maker" }),
  async *run({ parts: [{ text }] }, context) {
    yield* scenes[text](context);
    yield { type: "end", outcome: "completed" };
  },
};
