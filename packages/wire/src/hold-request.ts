import type { Release } from "@proto/core";
import { budget, outOfMemory, weighText } from "@proto/core/internal";

/** JSON that weighs this many times its bytes is nearly all brackets, and grows vastly when parsed. */
const denseRatio = 3;
const denseBytes = 1024 * 1024;

/**
 * Counts a request that has been read against its caller's share of the budget, until what this
 * returns is called. Throws `rate_limited` if there is no room, unless room `wasReserved` for its bytes.
 */
export function holdRequest(
  caller: string,
  text: string,
  { bytes = Buffer.byteLength(text), wasReserved = false } = {},
): Release {
  const { requests } = budget();
  const weight = weighText(text, bytes);
  const isDense = weight > denseBytes && weight > denseRatio * bytes;
  if (wasReserved && !isDense) return requests.force({ caller }, weight);
  const release = requests.tryTake({ caller }, weight);
  if (!release) throw outOfMemory();
  return release;
}
