// The vectors were written by a C program from the layouts. They are no captures.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  createFrameBDecoder,
  decodeFrameA,
  decodeFrameB,
  encodeFrameA,
  encodeFrameB,
  openjiuwen,
} from "../src/index.js";
import vectors from "./vectors.json";

const { codec, detect } = openjiuwen;
const check = (...args) => fc.assert(fc.property(...args), { seed: 7, numRuns: 150 });
const name = fc.string({ unit: fc.constantFrom("a", "é", "网"), maxLength: 21 });
const payload = fc.uint8Array({ maxLength: 300 }).map((bytes) => Buffer.from(bytes));
const u16 = fc.nat(2 ** 16 - 1);
const u32 = fc.nat(2 ** 32 - 1);
const a = fc.record({ flags: u16, type: u32, requestId: fc.bigInt(0n, 2n ** 64n - 1n), payload });
const b = fc.record({
  messageId: u32.filter(Boolean),
  timestamp: u32,
  type: u16,
  flags: u16,
  source: name,
  target: name,
  payload,
});
const read = (bytes) => [...codec.split(bytes)].map((one) => codec.decode(one));
const malformed = expect.objectContaining({ code: "malformed", offset: expect.any(Number) });

test.each(
  Object.entries({
    A1: { type: 1, requestId: 1n },
    A2: { type: 1, requestId: 42n, payload: Buffer.from('{"method":"ping"}') },
    A3: { type: 2, requestId: 0xfedcba9876543210n, payload: Buffer.from('{"ok":"é"}') },
    B1: { messageId: 1, timestamp: 1700000000, source: "agent-a", payload: Buffer.from("hello") },
  }),
)("the vector %s", (id, fields) => {
  const bytes = Buffer.from(vectors[id], "hex");
  const [encode, decode] =
    id === "B1" ? [encodeFrameB, decodeFrameB] : [encodeFrameA, decodeFrameA];
  expect(encode(fields)).toEqual(bytes);
  expect(decode(bytes)).toMatchObject(fields);
  expect(detect({ bytes })).toBe(id === "B1" ? "possible" : "certain");
});

test("any frame comes back through the codec, and any cut of it is malformed", () => {
  check(fc.oneof(a.map(encodeFrameA), b.map(encodeFrameB)), fc.nat(), (bytes, where) => {
    expect(
      read(Buffer.concat([bytes, bytes])).map((one) => codec.encode(one, expect.fail)),
    ).toEqual([bytes, bytes]);
    expect(() => read(bytes.subarray(0, 1 + (where % (bytes.length - 1))))).toThrow(malformed);
  });
});

test("any changed byte of A is found; B has no checksum, so it reads as another frame or is malformed", () => {
  check(a, b, fc.nat(), fc.integer({ min: 1, max: 255 }), (first, second, where, mask) => {
    const bytesA = encodeFrameA(first);
    const bytesB = encodeFrameB(second);
    for (const bytes of [bytesA, bytesB]) bytes[where % bytes.length] ^= mask;
    expect(() => read(bytesA)).toThrow(malformed);
    try {
      read(bytesB);
    } catch (error) {
      expect(error).toEqual(malformed);
    }
  });
});

test("B is read however it is chunked, and a bad length is refused at the header", () => {
  check(
    fc.array(b, { maxLength: 4 }),
    fc.integer({ min: 1, max: 400 }),
    fc.integer({ min: 65_537, max: 2 ** 32 - 1 }),
    (frames, size, length) => {
      const stream = Buffer.concat(frames.map(encodeFrameB));
      const seen = [];
      const decoder = createFrameBDecoder((one) => seen.push(one));
      for (let at = 0; at < stream.length; at += size) decoder.push(stream.subarray(at, at + size));
      expect(seen).toEqual(frames);
      const header = encodeFrameB({ messageId: 1 });
      header.writeUInt32LE(length, 12);
      expect(() => decoder.push(header)).toThrow(
        expect.objectContaining({ offset: stream.length + 12 }),
      );
    },
  );
});
