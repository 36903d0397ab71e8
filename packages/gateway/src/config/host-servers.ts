import { existsSync } from "node:fs";
import { resolve } from "node:path";
import * as z from "zod";
import type { HostServer } from "./host-file.js";
import { cursorAuth, hostOAuth, ignoredOAuthKeys } from "./host-oauth.js";
import type { Declaration } from "./load.js";
import { type ConfigSource, check, mistake } from "./source.js";
import { inputDefaults, readEnvFile, substitute, type Variables } from "./variables.js";

const transports = {
  stdio: undefined,
  http: "http",
  "streamable-http": "http",
  streamableHttp: "http",
  sse: "sse",
} as const;

/** A server as Claude Desktop, Claude Code, Cursor and VS Code write one. */
export const hostSchema = z.object({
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
const quietKeys = [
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

/** The toolset that a host's entry stands for. Variables are replaced only if there are some. */
export async function declareHostServer(
  source: ConfigSource,
  server: HostServer,
  name: string,
  variables: Variables | undefined,
): Promise<Declaration> {
  const { path, entry, inputs } = server;
  const written = Object.entries(check(source, path, z.looseObject({}), entry));
  const isRead = (key: string) => Object.hasOwn(hostSchema.shape, key) || ownKeys.includes(key);
  const pick = (wanted: (key: string) => boolean) => {
    const part = Object.fromEntries(written.filter(([key]) => wanted(key)));
    if (!variables) return part;
    return substitute(
      source,
      part,
      { ...inputDefaults(inputs), ...variables },
      path,
    ) as typeof part;
  };
  const host = check(source, path, hostSchema, pick(isRead));
  const ignored = written.flatMap(([key, value]) => {
    if (key !== "oauth") return isRead(key) || quietKeys.includes(key) ? [] : [[key]];
    return ignoredOAuthKeys.filter((one) => one in Object(value)).map((one) => [key, one]);
  });
  const warnings = ignored.map(
    (keys) => mistake(source, [...path, ...keys], "this key is ignored").message,
  );

  const isLocal = host.type ? host.type === "stdio" : host.url === undefined;
  const way = await (isLocal ? byCommand : byUrl)(source, server, host);
  const settings = { protocol: "mcp", ...way, ...pick((key) => ownKeys.includes(key)) };
  const envFile = isLocal && host.envFile ? resolve(server.workspace, host.envFile) : undefined;
  return { name, kind: "toolset", path, settings, envFile, warnings };
}

type Entry = z.output<typeof hostSchema>;

async function byCommand(source: ConfigSource, { path, workspace }: HostServer, entry: Entry) {
  const { type, command, args, env, envFile } = entry;
  if (command === undefined)
    throw mistake(source, path, type ? "expected a command" : "expected a command or a url");
  const cwd = resolve(workspace, entry.cwd ?? ".");
  const fromFile =
    envFile === undefined
      ? {}
      : await readEnvFile(source, [...path, "envFile"], resolve(workspace, envFile));
  // People write a whole command line here for Cursor, but a program's path may hold blanks too.
  const isLine = args.length === 0 && /\s/.test(command) && !existsSync(resolve(cwd, command));
  return { command: isLine ? command : [command, ...args], cwd, env: { ...fromFile, ...env } };
}

function byUrl(source: ConfigSource, { path }: HostServer, entry: Entry) {
  const { type, url, headers, oauth, auth } = entry;
  if (url === undefined) throw mistake(source, path, `expected a url, with the type "${type}"`);
  // VS Code falls back to the older transport whatever the type says, so its types are not exact.
  const transport = type && path.at(-2) !== "servers" && transports[type];
  return {
    url,
    headers,
    ...(transport && { transport }),
    ...((auth || oauth) && { oauth: { ...auth, ...oauth } }),
  };
}
