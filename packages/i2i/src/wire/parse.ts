import type { ProtoError } from "@proto/core";
import { type Address, addressForms, quote, toAddress } from "./address.js";
import {
  type Bottle,
  createBottle,
  type Header,
  payloadTypes,
  speechActs,
  splitList,
} from "./bottle.js";
import { damaged, type Source, sourceOf } from "./text.js";

export const version = "I2I/1.0";

/** The headers that a bottle has fields for, as they are written and in that order. */
export const knownHeaders = [
  "From",
  "To",
  "Message-Id",
  "Reply-To",
  "Payload-Type",
  "Speech-Act",
  "CC",
];
export const headerName = /^[\w!#$%&'*+.^`|~-]+$/;
export const controlCharacter = /[^\t\x20-\uffff]/;

/** Formats that are also called I2I, by their first lines. */
const namesakes: [RegExp, string][] = [
  [/^\[I2I:BOTTLE:/i, "a Harbor bottle ([I2I:BOTTLE:DATE], with FROM, TO and TYPE)"],
  [/^(#+\s*)?\[I2I:/i, "a hand-written fleet note ([I2I:TYPE] sender → recipient)"],
  [/^(\0[\s\S]{3})?I2I\/1\.0[ \t]+[A-Z_]+[ \t]+\S/, "a Plato message (I2I/1.0 VERB target)"],
];

export function namesakeOf(opening: string): string | undefined {
  return namesakes.find(([pattern]) => pattern.test(opening.trimStart()))?.[1];
}

/**
 * Reads a bottle, as a program wrote it or as an editor saved it. Throws `malformed`, with the
 * `offset` in bytes. That is the input's length if more input could have made it whole.
 */
export function parseBottle(input: string | Uint8Array): Bottle {
  const source = sourceOf(input);
  const { text } = source;
  const lines = new Lines(source);
  const lineEnd = readVersion(lines);

  const known = new Map<string, { value: string; line: Line }>();
  const cc: string[][] = [];
  const headers: Header[] = [];
  let line = lines.nextFilled();
  for (; line?.text; line = lines.next()) {
    const [name, value] = readHeader(line, lines);
    const spelling = knownHeaders.find((one) => one.toLowerCase() === name.toLowerCase());
    if (spelling === undefined) headers.push([name, value]);
    else if (spelling === "CC") cc.push(splitList(value));
    else if (known.has(spelling)) throw lines.fault(line, `${spelling} is given twice.`);
    else known.set(spelling, { value, line });
  }

  const gap = line?.end ? line : undefined;
  const required = (name: string) => {
    const found = known.get(name);
    if (found?.value) return found;
    if (found) throw lines.fault(found.line, `${name} has no value.`);
    if (gap) throw lines.fault(gap, `The headers end at this empty line, and ${name} is missing.`);
    throw lines.cutShort(`The bottle ends without its ${name} header.`);
  };
  const address = (name: string): Address => {
    const { value, line } = required(name);
    const found = toAddress(value);
    if (found) return found;
    throw lines.fault(line, `${name} must be one of ${addressForms}, not ${quote(value)}.`);
  };
  const from = address("From");
  const to = address("To");
  const id = required("Message-Id").value;
  const type = spell(required("Payload-Type").value, payloadTypes);
  const act = (type === "SPEECH_ACT" ? required("Speech-Act") : known.get("Speech-Act"))?.value;
  const body = text.slice(lines.index);
  return createBottle({
    from,
    to,
    id,
    replyTo: known.get("Reply-To")?.value || undefined,
    type,
    act: act ? spell(act, speechActs) : undefined,
    cc: cc.flat(),
    headers,
    // We write LF. So any other end of the first line is an editor's, as are those of the body.
    body: lineEnd === "\n" ? body : body.replace(/\r\n?/g, "\n"),
  });
}

/** A word that we know as we spell it, and any other as it is. */
export function spell(word: string, words: readonly string[]): string {
  return words.find((one) => one === word.toUpperCase().replace(/[- ]/g, "_")) ?? word;
}

function readVersion(lines: Lines): string {
  const line = lines.nextFilled();
  if (!line || (!line.end && line.text.length < version.length && version.startsWith(line.text)))
    throw lines.cutShort(`The bottle ends before its first line, ${version}, does.`);
  if (line.text.toUpperCase() === version) return line.end;
  const namesake = namesakeOf(line.text);
  const isWide = line.text.includes("I\x002\0I\0");
  const problem = isWide
    ? "This is UTF-16. Save the bottle as UTF-8."
    : `The first line of a bottle is ${version} alone`;
  const found = namesake
    ? `. This is ${namesake}, another format of that name.`
    : `, not ${quote(line.text)}.`;
  throw damaged(lines.offsetOf(line), isWide ? problem : problem + found);
}

function readHeader(line: Line, lines: Lines): Header {
  const colon = line.text.indexOf(":");
  const name = line.text.slice(0, Math.max(colon, 0)).trim();
  if (controlCharacter.test(line.text))
    throw lines.fault(line, "A header holds a control character.");
  if (headerName.test(name)) return [name, line.text.slice(colon + 1).trim()];
  const problem = `Expected "Name: value", or an empty line before the body, not ${quote(line.text)}.`;
  throw lines.fault(line, problem);
}

/** `text` is trimmed, and `end` is empty if the input ended first. */
type Line = { text: string; end: string; start: number; number: number };

class Lines {
  index = 0;
  readonly #source: Source;
  readonly #ends = /\r{0,2}\n|\r/g;
  #count = 0;

  constructor(source: Source) {
    this.#source = source;
  }

  next(): Line | undefined {
    const { text } = this.#source;
    const start = this.index;
    if (start === text.length) return undefined;
    this.#ends.lastIndex = start;
    const { index = text.length, 0: end = "" } = this.#ends.exec(text) ?? {};
    this.index = index + end.length;
    return { text: text.slice(start, index).trim(), end, start, number: ++this.#count };
  }

  nextFilled(): Line | undefined {
    let line = this.next();
    while (line?.text === "") line = this.next();
    return line;
  }

  offsetOf(line: Line): number {
    return this.#source.offsetOf(line.start);
  }

  fault(line: Line, problem: string): ProtoError {
    const reason = `Line ${line.number}: ${problem}`;
    return line.end
      ? damaged(this.offsetOf(line), reason)
      : this.cutShort(`${reason} The bottle ends there.`);
  }

  cutShort(reason: string): ProtoError {
    return damaged(this.#source.offsetOf(this.#source.text.length), reason);
  }
}
