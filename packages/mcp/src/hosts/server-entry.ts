import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { ImportedBackend, ImportedEntry, ImportFile } from "@proto/core";
import * as z from "zod";
import { cursorAuth, hostOAuth, ignoredOAuthKeys } from "./oauth.js";

/** A server in a host's block, as it is written there. */
export interface HostServer extends Omit<ImportedEntry, "toBackend"> {
  entry: unknown;
  /** Where it runs, and where its relative paths start. */
  workspace: string;
}

const transports = {
  stdio: undefined,
  http: "http",
  "streamable-http": "http",
  streamableHttp: "http",
  sse: "sse",
} as const;

/** A server as Claude Desktop, Claude Code, Cursor and VS Code write one. */
export const entrySchema = z.object({
  type: z.enum(Object.keys(transports) as (keyof typeof transports)[]).optional(),
  command: z.string().optional(),
  args: z.array(z.string()).default([]),
  env: z.record(z.string(), z.string()).optional(),
  envFile: z.string().optional(),
  cwd: z.string().optional(),
  url: z.string().optional(),
  headers: z.record(z.string(), z.string()).optional(),
  oauth: hostOAuth.optional(),
  auth: cursorAuth.optional(),
  disabled: z.boolean().optional(),
  sandboxEnabled: z
    .literal(false, "there is no sandbox here; remove this key to run the server without one")
    .optional(),
});

/** Our own settings that may be added to an entry. They are checked as any toolset's are. */
const ownKeys = [
  "transport",
  "isolation",
  "idleTimeout",
  "roots",
  "include",
  "exclude",
  "callers",
  "silence",
];

/** Keys that are about the host's own screens and prompts, and so are not missed. */
const interfaceKeys = [
  "name",
  "description",
  "version",
  "gallery",
  "dev",
  "sandbox",
  "autoApprove",
  "alwaysAllow",
  "alwaysLoad",
  "timeout",
];

/** The toolset that a host's entry stands for. */
export async function toToolset(
  file: ImportFile,
  server: HostServer,
  expand: <T>(part: T) => T,
): Promise<ImportedBackend> {
  const { path, entry } = server;
  const written = Object.entries(file.check(path, z.looseObject({}), entry));
  const isRead = (key: string) => Object.hasOwn(entrySchema.shape, key) || ownKeys.includes(key);
  const known = expand(Object.fromEntries(written.filter(([key]) => isRead(key))));
  const host = file.check(path, entrySchema, known);
  const ignored = written.flatMap(([key, value]) => {
    if (key !== "oauth") return isRead(key) || interfaceKeys.includes(key) ? [] : [[key]];
    return ignoredOAuthKeys.filter((one) => one in Object(value)).map((one) => [key, one]);
  });
  const warnings = ignored.map(
    (keys) => file.mistake([...path, ...keys], "this key is ignored").message,
  );

  const isLocal = host.type ? host.type === "stdio" : host.url === undefined;
  const address = await (isLocal ? byCommand : byUrl)(file, server, host);
  const own = Object.entries(known).filter(([key]) => ownKeys.includes(key));
  const settings = { ...address, ...Object.fromEntries(own) };
  return {
    kind: "toolset",
    settings,
    envFile: isLocal && host.envFile ? resolve(server.workspace, host.envFile) : undefined,
    warnings,
    notSecret: ["cwd", ...ownKeys.filter((key) => key !== "callers")],
    // Two hosts' entries are the same server, though each would run it in its own folder.
    identity: host.cwd ? settings : { ...settings, cwd: undefined },
  };
}

type Entry = z.output<typeof entrySchema>;

async function byCommand(file: ImportFile, { path, workspace }: HostServer, entry: Entry) {
  const { type, command, args, env, envFile } = entry;
  if (command === undefined)
    throw file.mistake(path, type ? "expected a command" : "expected a command or a url");
  // A variable that is left for a new config may hold a whole path.
  const cwd = entry.cwd?.startsWith("${") ? entry.cwd : resolve(workspace, entry.cwd ?? ".");
  const fromFile =
    envFile === undefined
      ? {}
      : await file.readEnvFile([...path, "envFile"], resolve(workspace, envFile));
  // People write a whole command line here for Cursor, but a program's path may hold blanks too.
  const isLine = args.length === 0 && /\s/.test(command) && !existsSync(resolve(cwd, command));
  return { command: isLine ? command : [command, ...args], cwd, env: { ...fromFile, ...env } };
}

function byUrl(file: ImportFile, { path }: HostServer, entry: Entry) {
  const { type, url, headers, oauth, auth } = entry;
  if (url === undefined) throw file.mistake(path, `expected a url, with the type "${type}"`);
  // VS Code falls back to the older transport whatever the type says, so its types are not exact.
  const transport = type && path.at(-2) !== "servers" && transports[type];
  return {
    url,
    headers,
    ...(transport && { transport }),
    ...((auth || oauth) && { oauth: { ...auth, ...oauth } }),
  };
}
