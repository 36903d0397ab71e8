import { realpathSync } from "node:fs";
import type { Registry } from "@proto/core";

// One gateway may both serve a directory and call agents through it. The two halves have only the
// registry in common, so by that the calling half says which names the serving half must leave alone.
const reserved = new WeakMap<Registry, Set<{ directory: string; names: string[] }>>();

/** Keeps `names` from being served in `directory`. Returns a function that takes this back. */
export function reserveNames(
  registry: Registry | undefined,
  directory: string,
  names: string[],
): () => void {
  if (!registry) return () => {};
  const entry = { directory, names };
  const entries = reserved.get(registry) ?? new Set();
  reserved.set(registry, entries.add(entry));
  return () => void entries.delete(entry);
}

/** `directory` is a real path. */
export function isReserved(
  registry: Registry | undefined,
  directory: string,
  name: string,
): boolean {
  return [...((registry && reserved.get(registry)) ?? [])].some(
    (entry) => entry.names.includes(name) && realPathOf(entry.directory) === directory,
  );
}

function realPathOf(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}
