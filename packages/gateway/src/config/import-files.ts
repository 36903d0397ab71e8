import {
  type ImportedEntry,
  isJsonObject,
  ProtoError,
  type Registry,
  secretsIn,
} from "@proto/core";
import { nameFor } from "./backend-name.js";
import { readConfigFile } from "./file.js";
import { findImports, importersOf, inputDefaults } from "./imports.js";
import { sectionOf } from "./schema.js";
import type { ConfigSource } from "./source.js";
import { editorVariables, inputVariable } from "./variables.js";

/** Other programs' backends, for a config of ours in any folder. */
export interface ImportedServers {
  /** These three are the config's sections. Where a secret was, there is a variable. */
  agents: Record<string, Record<string, unknown>>;
  tools: Record<string, Record<string, unknown>>;
  models: Record<string, Record<string, unknown>>;
  /** Those variables, for its `envFile`. */
  env: Record<string, string>;
  /** What was written for a backend and is left out. */
  warnings: string[];
}

/**
 * Reads other programs' config files with the importers of `registry`, as a gateway would, but leaves
 * their own variables in place. The default registry is that of `@proto/all`.
 */
export async function importHostFiles(
  files: string[],
  registry?: Registry,
): Promise<ImportedServers> {
  const adapters = registry ?? (await everyAdapter());
  const imported: ImportedServers = { agents: {}, tools: {}, models: {}, env: {}, warnings: [] };
  const { agents, tools, models, env } = imported;
  const seen = new Set<string>();
  for (const file of files) {
    const source = await readConfigFile(file);
    const whole = { foreignKeys: Object.keys(Object(source.value)), isForeign: true };
    const { entries } = await findImports(source, importersOf(adapters), whole);
    if (entries.length === 0)
      throw new ProtoError(
        "invalid_config",
        `${file}: there is no server in it that is switched on`,
      );
    const titles = entries.map(([, { title }]) => title);
    for (const [protocol, entry] of entries) {
      const backend = await entry.toBackend((part) => portable(part, source, entry, env));
      const { kind, settings, identity = settings, notSecret = [], warnings = [] } = backend;
      const wanted = nameFor(entry.title, titles);
      const key = JSON.stringify([wanted, protocol, kind, identity]);
      if (seen.has(key)) continue;
      seen.add(key);
      const name = unused(wanted, "-", { ...agents, ...tools, ...models });
      const cleaned = withoutSecrets(name, settings, notSecret, env);
      imported[sectionOf(kind)][name] = { protocol, ...cleaned };
      imported.warnings.push(...warnings);
    }
  }
  return imported;
}

async function everyAdapter(): Promise<Registry> {
  try {
    return (await import("@proto/all")).createRegistry();
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== "ERR_MODULE_NOT_FOUND") throw cause;
    const message = "Give importHostFiles a registry of adapters, or install @proto/all.";
    throw new ProtoError("unsupported", message, { cause });
  }
}

/** Rewrites the variables that would mean something else, or nothing, outside the entry's own file. */
function portable<T>(
  part: T,
  source: ConfigSource,
  entry: ImportedEntry,
  env: Record<string, string>,
): T {
  const ofEditor = editorVariables(source);
  const defaults = inputDefaults(entry);
  return mapTexts(part, (text) =>
    text
      .replace(/(?<!\$)\$\{(workspaceFolder\w*)\}/g, (whole, id) => ofEditor[id] ?? whole)
      .replace(/(?<!\$)\$\{input:([\w./-]+)\}/g, (_whole, id) => {
        const name = inputVariable(id);
        if (defaults[name] !== undefined) env[name] = defaults[name];
        return `\${${name}}`;
      }),
  ) as T;
}

/** What looks like a credential in an argument or a URL, whatever it is called there. */
const tokenLike =
  /(?<=\b(?:Bearer|Basic) +)[^\s"']+|(?<=^[A-Z][A-Z\d_]*=).+|(?=[\w-]*\d)[\w-]{24,}/g;
const variable = /(\$\{[^}]*\})/;

/** Nothing says which of `env` and `headers` are secrets, so all their values go to `env`. */
function withoutSecrets(
  server: string,
  settings: object,
  notSecret: string[],
  env: Record<string, string>,
) {
  const keep = (key: string, value: string) => {
    const name = unused(
      inputVariable(`${/^\d/.test(server) ? "_" : ""}${server}_${key}`),
      "_",
      env,
    );
    env[name] = value;
    return `\${${name}}`;
  };
  const named = secretsIn(settings).filter((one) => one && !variable.test(one));
  const hide = (piece: string, key: string) => {
    const secret = [...named, ...(piece.match(tokenLike) ?? [])]
      .filter((one) => piece.includes(one))
      .sort((a, b) => b.length - a.length)[0];
    if (!secret) return piece;
    const rest: string[] = piece.split(secret).map((part) => hide(part, key));
    return rest.join(keep(key, secret));
  };
  const cleaned = mapTexts(settings, (text, path) => {
    const section = path[0] ?? "";
    const key = path.at(-1) ?? "";
    if (notSecret.includes(section)) return text;
    const isValue = ["env", "headers"].includes(path.at(-2) ?? "");
    if (isValue && text && !variable.test(text)) return keep(key, text);
    return text
      .split(variable)
      .map((piece, index) => {
        if (index % 2 === 0)
          return hide(piece, path.length > 1 && section !== "command" ? key : "secret");
        const [, name, fallback] = /^\$\{(?:env:)?([\w./-]+):-(.+)\}$/.exec(piece) ?? [];
        return name && fallback ? moveDefault(name, fallback) : piece;
      })
      .join("");
  });
  function moveDefault(name: string, fallback: string): string {
    if ((env[name] ?? fallback) !== fallback) return keep(name, fallback);
    env[name] = fallback;
    return `\${${name}}`;
  }
  const isSet = (value: unknown) => value !== undefined && JSON.stringify(value) !== "{}";
  return Object.fromEntries(Object.entries(cleaned as object).filter(([, value]) => isSet(value)));
}

function unused(name: string, separator: string, taken: object): string {
  let free = name;
  for (let count = 2; Object.hasOwn(taken, free); count++) free = `${name}${separator}${count}`;
  return free;
}

function mapTexts(
  value: unknown,
  map: (text: string, path: string[]) => string,
  path: string[] = [],
): unknown {
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, map, path));
  if (!isJsonObject(value)) return typeof value === "string" ? map(value, path) : value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, mapTexts(item, map, [...path, key])]),
  );
}
