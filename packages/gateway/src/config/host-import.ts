import { isJsonObject, ProtoError, secretsIn } from "@proto/core";
import { readConfigFile } from "./file.js";
import { splitHostServers } from "./host-file.js";
import { nameFor } from "./host-names.js";
import { declareHostServer } from "./host-servers.js";
import { editorVariables, inputDefaults, inputVariable } from "./variables.js";

/** MCP hosts' servers, for a config of ours in any folder. */
export interface ImportedServers {
  /** For the config's `tools`. Where a secret was, there is a variable. */
  tools: Record<string, Record<string, unknown>>;
  /** Those variables, for its `envFile`. */
  env: Record<string, string>;
  /** What was written for a server and is left out. */
  warnings: string[];
}

/** Reads the servers of hosts' files as a gateway would, but leaves their own variables in place. */
export async function importHostFiles(files: string[]): Promise<ImportedServers> {
  const imported: ImportedServers = { tools: {}, env: {}, warnings: [] };
  const { tools, env, warnings } = imported;
  const seen = new Set<string>();
  for (const file of files) {
    const source = await readConfigFile(file);
    const { servers } = splitHostServers(source, true);
    if (servers.length === 0)
      throw new ProtoError(
        "invalid_config",
        `${file}: there is no MCP server in it that is switched on`,
      );
    const titles = servers.map(({ title }) => title);
    const ofEditor = editorVariables(source);
    for (const server of servers) {
      const defaults = inputDefaults(server.inputs);
      // These would mean something else, or nothing, outside the host's file.
      const entry = mapTexts(server.entry, (text) =>
        text
          .replace(/(?<!\$)\$\{(workspaceFolder\w*)\}/g, (whole, id) => ofEditor[id] ?? whole)
          .replace(/(?<!\$)\$\{input:([\w./-]+)\}/g, (_whole, id) => {
            const name = inputVariable(id);
            if (defaults[name] !== undefined) env[name] = defaults[name];
            return `\${${name}}`;
          }),
      );
      const wanted = nameFor(server.title, titles);
      const declared = await declareHostServer(source, { ...server, entry }, wanted, undefined);
      const { settings } = declared;
      // A variable may hold a whole path, and so was not to be resolved.
      if (settings.cwd && isJsonObject(entry) && `${entry.cwd}`.startsWith("${"))
        settings.cwd = entry.cwd;
      const identity = JSON.stringify([
        wanted,
        { ...settings, cwd: Object(entry).cwd && settings.cwd },
      ]);
      if (seen.has(identity)) continue;
      seen.add(identity);
      const name = unused(wanted, "-", tools);
      tools[name] = withoutSecrets(name, settings, env);
      warnings.push(...(declared.warnings ?? []));
    }
  }
  return imported;
}

/** What looks like a credential in an argument or a URL, whatever it is called there. */
const tokenLike =
  /(?<=\b(?:Bearer|Basic) +)[^\s"']+|(?<=^[A-Z][A-Z\d_]*=).+|(?=[\w-]*\d)[\w-]{24,}/g;
const variable = /(\$\{[^}]*\})/;

/** Nothing says which of `env` and `headers` are secrets, so all their values go to `env`. */
function withoutSecrets(server: string, settings: object, env: Record<string, string>) {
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
    const [section = "", key = ""] = [path[0], path.at(-1)];
    if (!["command", "url", "env", "headers", "oauth", "callers"].includes(section)) return text;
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
