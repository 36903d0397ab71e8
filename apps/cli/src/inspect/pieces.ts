import type { Sample } from "@proto/core";
import { at, damaged, readJsonBytes } from "./damage.js";

/** One message of a capture, and what the HTTP around it said. */
export interface Piece extends Pick<Sample, "path" | "headers"> {
  offset: number;
  bytes: Buffer;
}

const startLine = /^(?:[A-Z]+ (\S+) HTTP\/[\d.]+|HTTP\/[\d.]+ \d{3}.*)\r?\n/;
const boundaryLine = /^--[\w-]+(?=\r\n[\w-]+:)/;
const eventField = /^\s*(?:data|event|id|retry)?:/;

/** The messages of HTTP exchanges, an event stream, a multipart body, or JSON values. Anything else is one message. */
export function* piecesOf(
  capture: Buffer,
  from = 0,
  to = capture.length,
  http: Pick<Piece, "path" | "headers"> = {},
): Generator<Piece> {
  // In this encoding, an index is an offset.
  const text = capture.toString("latin1", from, to);
  const piece = (start: number, end: number) => ({
    ...http,
    offset: from + start,
    bytes: capture.subarray(from + start, from + end),
  });
  const start = /^(?:\xef\xbb\xbf)?\s*/.exec(text)?.[0].length ?? 0;
  const opening = text.slice(start, start + 8192);
  if (!http.headers && startLine.test(opening)) yield* exchanges(capture, text, start);
  else if (eventField.test(opening)) yield* events(text, start, piece);
  else if (boundaryLine.test(opening))
    for (const [a, b] of parts(text, start, to)) yield piece(a, b);
  else if (/^(\{|\[\s*\{)/.test(opening))
    for (const [a, b] of values(text, start, to)) yield piece(a, b);
  else if (opening) yield piece(0, text.length);
}

function* exchanges(capture: Buffer, text: string, first: number): Generator<Piece> {
  let path: string | undefined;
  for (let start = first; start < text.length; ) {
    const line = startLine.exec(text.slice(start, start + 8192));
    const gap = find(text, /\r?\n\r?\n/g, start);
    if (!line) throw damaged(start, "Expected another HTTP message, or the end.");
    if (!gap) throw damaged(text.length, "The HTTP headers are cut short.");
    // A response is known by the request before it.
    path = line[1]?.split("?")[0] ?? path;
    const fields = [
      ...text.slice(start + line[0].length, gap.index).matchAll(/^([\w-]+):[ \t]*(.*)/gm),
    ];
    const headers = Object.fromEntries(
      fields.map(([, name = "", value]) => [name.toLowerCase(), value]),
    );
    const body = gap.index + gap[0].length;
    const isWrapped =
      headers["transfer-encoding"] && /^[\da-f]+\r\n/i.test(text.slice(body, body + 20));
    if (isWrapped || (headers["content-encoding"] && !/^[\w:{[]/.test(text[body] ?? "{")))
      throw damaged(
        body,
        "The body is chunked or compressed. Save it decoded, as curl -i --compressed does.",
      );
    const length = /^\d+$/.test(headers["content-length"] ?? "")
      ? Number(headers["content-length"])
      : undefined;
    const next = find(text, /^(?:[A-Z]+ \S+ HTTP\/[\d.]+\r?$|HTTP\/[\d.]+ \d{3})/gm, body);
    const end = length === undefined ? (next?.index ?? text.length) : body + length;
    if (end > text.length)
      throw damaged(text.length, `The body is cut short of its ${length} bytes.`);
    yield* piecesOf(capture, body, end, { path, headers });
    start = find(text, /\S/g, end)?.index ?? text.length;
  }
}

function* events(
  text: string,
  first: number,
  piece: (start: number, end: number) => Piece,
): Generator<Piece> {
  let data: Piece[] = [];
  const whole = () => {
    const [head] = data;
    const bytes = Buffer.concat(
      data.flatMap((line, index) => (index ? [Buffer.from("\n"), line.bytes] : line.bytes)),
    );
    data = [];
    return head && bytes.length > 0 && `${bytes}` !== "[DONE]"
      ? [unquoted({ ...head, bytes })]
      : [];
  };
  for (const { 0: line, 1: content = "", index } of text
    .slice(first)
    .matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    const start = first + index;
    const field = /^data: ?/.exec(content)?.[0];
    if (field) data.push(piece(start + field.length, start + content.length));
    else if (!content.trim() || !line) yield* whole();
    else if (!/^\w*:/.test(content))
      throw damaged(piece(start, start).offset, "This line is no field of an event stream.");
  }
}

/** Text of several lines, such as a bottle, comes in an event as a JSON string. */
function unquoted(piece: Piece): Piece {
  if (piece.bytes.toString("latin1", 0, 1) !== '"') return piece;
  return { ...piece, bytes: Buffer.from(`${at(piece.offset, () => readJsonBytes(piece.bytes))}`) };
}

function* parts(text: string, first: number, to: number): Generator<[start: number, end: number]> {
  const boundary = text.slice(first, text.indexOf("\r", first));
  for (let start = first; !text.startsWith("--", start + boundary.length); ) {
    const gap = text.indexOf("\r\n\r\n", start);
    const end = gap < 0 ? gap : text.indexOf(`\r\n${boundary}`, gap + 4);
    if (end < 0) throw damaged(to, "The multipart body is cut short.");
    yield [gap + 4, end];
    start = end + 2;
  }
}

/** Where each value begins and ends. A batch gives its members, and what is no value goes with the rest. */
function* values(text: string, first: number, to: number): Generator<[start: number, end: number]> {
  const isBatch = text[first] === "[";
  const gap = isBatch ? /[^\s,]/g : /\S/g;
  for (let start = find(text, /\{/g, first)?.index; start !== undefined; ) {
    if (isBatch && /^\]\s*$/.test(text.slice(start, start + 100))) return;
    const end = text[start] === "{" ? endOfObject(text, start) : text.length;
    yield [start, end];
    const next = find(text, gap, end)?.index;
    if (isBatch && next === undefined) throw damaged(to, "The JSON is cut short.");
    start = next;
  }
}

function endOfObject(text: string, start: number): number {
  let depth = 0;
  let isInText = false;
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (character === "\\") index++;
    else if (character === '"') isInText = !isInText;
    else if (!isInText && character === "{") depth++;
    else if (!isInText && character === "}" && --depth === 0) return index + 1;
  }
  return text.trimEnd().length;
}

function find(text: string, pattern: RegExp, from: number): RegExpExecArray | null {
  pattern.lastIndex = from;
  return pattern.exec(text);
}
