import { realpathSync } from "node:fs";
import type { Registry } from "@proto/core";

// One gateway may both serve a directory and call agents through it. The two halves have only the
// registry in common, so by that the calling half says which names the serving half must leave alone.
const away = new WeakMap<Registry, Set<{ directory: string; names: string[] }>>();

/** Returns a function that takes this back. */
export function markAway(
  registry: Registry | undefined,
  directory: string,
  names: string[],
): () => void {
  if (!registry) return () => {};
  const entry = { directory, names };
  const entries = away.get(registry) ?? new Set();
  away.set(registry, entries.add(entry));
  return () => void entries.delete(entry);
}

/** `directory` is a real path. */
export function isAway(registry: Registry | undefined, directory: string, name: string): boolean {
  return [...((registry && away.get(registry)) ?? [])].some(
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
