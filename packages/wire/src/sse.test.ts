import { defaultLimits } from "@proto/core";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { awkwardText, chunking, cut, damage, seeded, spoil } from "../test/bytes.js";
import { formatSse, readSse, SseStream } from "./sse.js";

async function read(chunks, options?, events = []) {
  for await (const event of readSse(
    chunks.map((chunk) => Buffer.from(chunk)),
    options,
  ))
    events.push(event);
  return events;
}

test.each([
  [
    "no name, no space, U+2028 and a cut CRLF",
    ['data:{"t":"a\u2028b"}\r', "\n\r", "\n"],
    [{ data: '{"t":"a\u2028b"}' }],
  ],
  [
    "a cut CRLF between two lines of data",
    ["data: a\r", "", "\ndata: b\r\n\r\n"],
    [{ data: "a\nb" }],
  ],
  [
    "a byte order mark, a comment and an unknown field",
    ["\ufeffdata: a\n: hi\nx: 1\n\n"],
    [{ data: "a" }],
  ],
  ["an id with empty data", ["id: 7\ndata:\n\n"], [{ id: "7", data: "" }]],
  ["a whole event, then one cut short", ["data: a\r\r", "data: b"], [{ data: "a" }]],
])("reads %s", async (_name, chunks, events) => {
  expect(await read(chunks)).toEqual(events);
});

test("an event that ends in CR is not held for the next chunk", async () => {
  async function* quiet() {
    yield Buffer.from("retry: 5\rdata: a\r\r");
    throw new Error("It read on.");
  }
  const onRetry = vi.fn();
  expect((await readSse(quiet(), { onRetry }).next()).value.data).toBe("a");
  expect(onRetry).toHaveBeenCalledWith(5);
});

test.each([
  ["one line", `data: ${"x".repeat(101)}\n\n`],
  ["wide characters", `data: ${"代".repeat(34)}\n\n`],
  ["a line that never ends", `data: ${"x".repeat(200)}`],
  ["lines that never end", "data: x\n".repeat(100)],
])("refuses %s past the limit, after the events before it", async (_name, text) => {
  const events = [];
  const data = "x".repeat(100);
  const limits = { ...defaultLimits, messageBytes: 100 };
  await expect(read([`data: ${data}\n\n${text}`], { limits }, events)).rejects.toThrow(
    "limits.messageBytes",
  );
  expect(events).toEqual([{ data }]);
});

const word = fc.stringMatching(/^[a-z]{1,5}$/);
const data = awkwardText.map((text) => text.replaceAll("\r", ""));
const events = fc.array(fc.record({ event: word, id: word, data }, { requiredKeys: ["data"] }));
const ending = fc.constantFrom("\n", "\r", "\r\n");
const write = (sent, end) => sent.map(formatSse).join("").replaceAll("\n", end);

test("events arrive whole under any chunking and any line ending", async () => {
  await fc.assert(
    fc.asyncProperty(events, ending, chunking, async (sent, end, sizes) => {
      expect(await read(cut(Buffer.from(write(sent, end)), sizes))).toEqual(sent);
    }),
    seeded,
  );
});

test("damage reads the same under any chunking, and spares the events after it", async () => {
  await fc.assert(
    fc.asyncProperty(
      events,
      damage,
      events,
      ending,
      chunking,
      async (hit, edits, later, end, sizes) => {
        const damaged = spoil(write(hit, end), edits);
        expect(await read(cut(damaged, sizes))).toEqual(await read([damaged]));
        const seen = await read(
          cut(Buffer.concat([damaged, Buffer.from(`\r\n\r\n${write(later, end)}`)]), sizes),
        );
        expect(seen.slice(seen.length - later.length)).toEqual(later);
      },
    ),
    seeded,
  );
});

test("no text in a field can start another field or event", async () => {
  await fc.assert(
    fc.asyncProperty(awkwardText, awkwardText, awkwardText, async (event, id, data) => {
      const seen = await read([formatSse({ event, id, data })]);
      expect(seen.map((one) => one.data)).toEqual([data.replace(/\r\n?/g, "\n")]);
    }),
    seeded,
  );
});

test("a pushed stream fails a reader that falls too far behind, but not one that keeps up", async () => {
  const stream = new SseStream({ ...defaultLimits, bufferBytes: 10 });
  const chunks = stream.response().body[Symbol.asyncIterator]();
  for (let sent = 0; sent < 5; sent++) {
    stream.send({ data: "in step" });
    expect((await chunks.next()).value).toBe("data: in step\n\n");
  }
  for (let sent = 0; sent < 5; sent++) stream.send({ data: "too fast" });
  await chunks.next();
  await expect(chunks.next()).rejects.toThrow("limits.bufferBytes");
});
