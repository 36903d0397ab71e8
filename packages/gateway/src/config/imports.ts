import {
  type Adapter,
  type ImportedEntry,
  type Importer,
  type ImportFile,
  isJsonObject,
  type LazyAdapter,
  Registry,
} from "@proto/core";
import { type ConfigSource, check, mistake } from "./source.js";
import { inputVariable, readEnvFile, type Variables, workspaceOf } from "./variables.js";

// Backends that are written as another program writes them, and are read by an adapter's `importer`.

export type NamedImporter = [protocol: string, importer: Importer];

/**
 * The importers of a registry, then those of `plugins`. Adapters are loaded one by one, and only once
 * the importers that are known without that have been used up. `isOff` names those to leave unloaded.
 */
export async function* importersOf(
  registry: Registry,
  isOff: (name: string) => boolean = () => false,
  plugins?: () => Promise<(Adapter | LazyAdapter)[]>,
): AsyncGenerator<NamedImporter> {
  const placements = registry.placements();
  for (const { name, importer } of placements) if (importer) yield [name, importer];
  for (const { name, importer } of placements) {
    if (importer || isOff(name)) continue;
    // An adapter that cannot be loaded is reported where it is used, and must not hide a misspelt key.
    const adapter = await registry.load(name).catch(() => {});
    if (adapter?.importer) yield [name, adapter.importer];
  }
  const added = (await plugins?.())?.filter(({ name }) => !registry.state(name)) ?? [];
  if (added.length > 0) yield* importersOf(new Registry(added), isOff);
}

/**
 * Has importers read `source`, until none of `foreignKeys` is left unread. Gives what they found, and
 * the keys that they read. Another program's own file is read whole by the first that knows it.
 */
export async function findImports(
  source: ConfigSource,
  importers: AsyncIterable<NamedImporter>,
  { foreignKeys, isForeign }: { foreignKeys: string[]; isForeign: boolean },
): Promise<{ entries: [protocol: string, entry: ImportedEntry][]; readKeys: string[] }> {
  const entries: [string, ImportedEntry][] = [];
  const readKeys: string[] = [];
  const { value } = source;
  if (!isJsonObject(value) || foreignKeys.length === 0) return { entries, readKeys };
  const file: ImportFile = {
    value,
    isForeign,
    workspace: workspaceOf(source),
    check: (path, schema, part) => check(source, path, schema, part),
    mistake: (path, problem) => mistake(source, path, problem),
    readEnvFile: (path, name) => readEnvFile(source, path, name),
  };
  for await (const [protocol, importer] of importers) {
    const isAsked = importer.keys.some(
      (key) => foreignKeys.includes(key) && !readKeys.includes(key),
    );
    const found = isAsked && (await importer.read(file));
    if (!found) continue;
    for (const entry of found.entries) entries.push([protocol, entry]);
    readKeys.push(...(isForeign ? foreignKeys : found.keys));
    if (foreignKeys.every((key) => readKeys.includes(key))) break;
  }
  return { entries, readKeys };
}

/** The defaults of an entry's prompts, as the variables that stand for those prompts. */
export function inputDefaults({ inputs = {} }: ImportedEntry): Variables {
  return Object.fromEntries(Object.entries(inputs).map(([id, text]) => [inputVariable(id), text]));
}
