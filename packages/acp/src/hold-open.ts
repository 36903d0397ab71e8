import type { Release } from "@proto/core";
import { budget, outOfMemory, Shares } from "@proto/core/internal";

/** The heap that is set aside for each open session or request, however small its params are. */
const heapBytesEach = 32 * 1024;

/** Of the whole process, since a caller can open any number of connections. */
const open = new Shares(0);

/**
 * Counts something that a caller has open, with the `bytes` that are kept for it, until what this returns
 * is called. Throws `rate_limited` if the caller has its share.
 */
export function holdOpen(caller: string, bytes = 0): Release {
  open.capacity = Math.floor(budget().heapBytes / heapBytesEach);
  const place = open.tryTake({ caller });
  const memory = place && budget().requests.tryTake({ caller }, bytes);
  const release = () => {
    place?.();
    memory?.();
  };
  if (memory) return release;
  release();
  throw outOfMemory();
}
