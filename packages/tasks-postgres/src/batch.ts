import { isUnavailable } from "./database.js";

const maxItems = 250;
const maxChars = 4 * 1024 * 1024;

interface Call<Item, Row> {
  item: Item;
  chars: number;
  resolve(rows: Row[]): void;
  reject(error: unknown): void;
}

/**
 * Makes one statement of the calls that come in one turn of the loop, or while the last statement
 * is under way, so that they share a round trip and a commit. `run` says which item each row is
 * for by `n`, which counts from 1 as `WITH ORDINALITY` does.
 */
export function batched<Item, Row>(
  run: (items: Item[]) => Promise<(Row & { n: string })[]>,
): (item: Item, chars?: number) => Promise<Row[]> {
  const waiting: Call<Item, Row>[] = [];
  let isBusy = false;

  async function settle(calls: Call<Item, Row>[]): Promise<void> {
    try {
      const results = calls.map((): Row[] => []);
      for (const row of await run(calls.map(({ item }) => item)))
        results[Number(row.n) - 1]?.push(row);
      for (const [n, { resolve }] of calls.entries()) resolve(results[n] ?? []);
    } catch (error) {
      // Those behind would each wait as long again to hear the same.
      if (isUnavailable(error))
        for (const one of [...calls, ...waiting.splice(0)]) one.reject(error);
      else if (calls.length === 1) calls[0]?.reject(error);
      // One bad item must spoil no other.
      else await Promise.all(calls.map((call) => settle([call])));
    }
  }

  async function drain(): Promise<void> {
    while (waiting.length > 0) {
      let count = 0;
      let chars = 0;
      while (count < maxItems && chars < maxChars && count < waiting.length)
        chars += waiting[count++]?.chars ?? 0;
      await settle(waiting.splice(0, count));
    }
    isBusy = false;
  }

  return (item, chars = 0) =>
    new Promise((resolve, reject) => {
      waiting.push({ item, chars, resolve, reject });
      if (!isBusy) setImmediate(drain);
      isBusy = true;
    });
}

/** Rows as one array for each column, which is what `unnest` takes. */
export function columns(rows: unknown[][]): unknown[][] {
  return (rows[0] ?? []).map((_, n) => rows.map((row) => row[n]));
}

const textType = 25;

/**
 * A `text[]` in the server's binary form. The driver would escape each quote, of which JSON is
 * full, and for a large body that stops the process for seconds.
 */
export function textArray(texts: string[]): Buffer {
  const header = [1, 0, textType, texts.length, 1]; // dimensions, nulls, type, length, first index
  const size = texts.reduce((sum, text) => sum + 4 + Buffer.byteLength(text), 4 * header.length);
  const buffer = Buffer.allocUnsafe(size);
  let at = header.reduce((at, field) => buffer.writeInt32BE(field, at), 0);
  for (const text of texts) {
    const length = buffer.write(text, at + 4);
    at = buffer.writeInt32BE(length, at) + length;
  }
  return buffer;
}
