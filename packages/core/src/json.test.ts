import * as fc from "fast-check";
import { expect, test } from "vitest";
import { stringifyJson } from "./json.js";
import { parseJson } from "./parse-json.js";

const seeded = { seed: 1, numRuns: 300 };
const failure = (code, text) =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });
const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);

test.each([
  ["9007199254740991", 9007199254740991],
  ["9007199254740992", 9007199254740992n],
  ["-9007199254740993", -9007199254740993n],
  ["0.12345678901234567", 0.12345678901234566],
  ["12345678901234567890.5", 12345678901234567000],
  ["12345678901234567890e-10", 1234567890.1234567],
  [`0.${"0".repeat(2000)}`, 0],
  ['"1234567890123456789"', "1234567890123456789"],
  ['["\\\\",1234567890123456789,"\\"[1"]', ["\\", 1234567890123456789n, '"[1']],
  ['\ufeff {"a":1,"a":1234567890123456789}', { a: 1234567890123456789n }],
  [
    '{"constructor":{"prototype":1},"k":"__proto__"}',
    { constructor: { prototype: 1 }, k: "__proto__" },
  ],
])("reads number and text case %#", (text, value) => {
  expect(stringifyJson(parseJson(text))).toBe(stringifyJson(value));
  expect(typeof parseJson(text)).toBe(typeof value);
});

test.each([
  ["nothing", "", "malformed", "not valid JSON"],
  ["a long number as a key", "{1234567890123456789:1}", "malformed", "not valid JSON"],
  ["a leading zero", "01234567890123456789", "malformed", "not valid JSON"],
  ["nesting past the limit", nested(257), "too_large", "limits.jsonDepth (256)"],
  ["nesting that never closes", '{"a":'.repeat(1e5), "too_large", "limits.jsonDepth"],
  ["an endless integer", "9".repeat(1001), "too_large", "1000 digits"],
])("refuses %s", (_name, text, code, message) => {
  expect(() => parseJson(text)).toThrow(failure(code, message));
});

test("depth is counted up to the limit given, and not inside strings", () => {
  expect(stringifyJson(parseJson(nested(256)))).toBe(nested(256));
  expect(parseJson('[["[[["],[]]', { jsonDepth: 2 })).toEqual([["[[["], []]);
  expect(() => parseJson(nested(3), { jsonDepth: 2 })).toThrow("(2)");
});

test("refuses __proto__ in every spelling, at any depth", () => {
  const spellings = [..."__proto__"].map((char) => {
    const hex = char.charCodeAt(0).toString(16);
    return fc.constantFrom(char, `\\u00${hex}`, `\\u00${hex.toUpperCase()}`);
  });
  const places = fc.constantFrom(
    "{KEY:1}",
    '[{"a":{KEY\r\n\t :{}}}]',
    "[1234567890123456789,{KEY:null}]",
  );
  fc.assert(
    fc.property(fc.tuple(...spellings), places, (chars, place) => {
      const text = place.replace("KEY", `"${chars.join("")}"`);
      expect(() => parseJson(text)).toThrow(failure("invalid_request", "__proto__"));
    }),
    seeded,
  );
});

const json = fc.json().filter((text) => !text.includes("__proto__"));

test("agrees with JSON.parse, on valid text and on damaged text", () => {
  const outcome = (parse) => {
    try {
      return JSON.stringify(parse(), (_key, item) =>
        typeof item === "bigint" ? Number(item) : item,
      );
    } catch (error) {
      return error instanceof SyntaxError ? "malformed" : error.code;
    }
  };
  const edit = fc.tuple(
    fc.nat(),
    fc.nat(1),
    fc.constantFrom("", '"', "\\", "]", "-", "1234567890123456789"),
  );
  fc.assert(
    fc.property(json, edit, (whole, [at, cut, added]) => {
      const text = whole
        .split("")
        .toSpliced(at % whole.length, cut, added)
        .join("");
      expect(outcome(() => parseJson(text))).toBe(outcome(() => JSON.parse(text)));
    }),
    { ...seeded, numRuns: 1000 },
  );
});

test("big integers keep their digits there and back, and change nothing around them", () => {
  fc.assert(
    fc.property(json, fc.bigInt({ min: 2n ** 53n }), (text, big) => {
      const whole = `[${big},${text},{"n":-${big}}]`;
      expect(parseJson(whole)[0]).toBe(big);
      expect(stringifyJson(parseJson(whole))).toBe(whole);
    }),
    seeded,
  );
});

test("writes a value with a bigint as JSON.stringify writes any other", () => {
  const value = (n) => ({ n, gone: undefined, list: [undefined, n], when: new Date(0), empty: {} });
  expect(stringifyJson(value(7n), 2)).toBe(JSON.stringify(value(7), undefined, 2));
  const cycle = { n: 1n, self: {} };
  cycle.self = cycle;
  expect(() => stringifyJson(cycle)).toThrow(/circular/);
});
