import { LRUCache } from "lru-cache";

/** The latest things that a peer has named, as it may never say that one is over. */
export function recent<Value extends object | true>(): LRUCache<string, Value> {
  // With `max`, each session's caches would allocate all their slots at once.
  return new LRUCache({ maxSize: 1000, sizeCalculation: () => 1 });
}
