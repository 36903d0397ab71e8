import { resolve } from "node:path";
import { isJsonObject, type JsonObject } from "@proto/core";
import * as z from "zod";
import { type ConfigSource, check, mistake, type Path } from "./source.js";
import { workspaceOf } from "./variables.js";

/** A server in a host's block, as it is written there. */
export interface HostServer {
  title: string;
  path: Path;
  entry: unknown;
  /** Where it runs, and where its relative paths start. */
  workspace: string;
  /** VS Code's `inputs`, which hold the defaults of its prompts. */
  inputs?: unknown;
}

/** Where hosts keep their servers. The last two are VS Code's `mcp.json` and `settings.json`. */
const blocks = [["mcpServers"], ["servers"], ["mcp", "servers"]];

/** What stands beside those blocks, and may be pasted with them. */
const companions = ["inputs", "sandbox", "$schema"];

const blockSchema = z.record(z.string(), z.unknown()).default({});

/**
 * Takes the servers that are switched on out of a config. `rest` is what is left for us to read,
 * which in a host's own file is nothing.
 */
export function splitHostServers(
  source: ConfigSource,
  isHostFile: boolean,
): { servers: HostServer[]; rest: unknown } {
  const { value } = source;
  if (!isJsonObject(value)) return { servers: [], rest: value };
  const read = (path: string[], workspace = workspaceOf(source)) =>
    Object.entries(check(source, path, blockSchema, at(value, path))).map(
      ([title, entry]): HostServer => ({
        title,
        entry,
        workspace,
        path: [...path, title],
        inputs: at(value, [...path.slice(0, -1), "inputs"]),
      }),
    );
  const found = blocks.filter((path) => at(value, path) !== undefined);
  const projects = isHostFile && isJsonObject(value.projects) ? value.projects : undefined;
  const { $schema: _forEditors, ...written } = value;
  if (found.length === 0 && !projects) return { servers: [], rest: written };

  const servers = projects
    ? claudeCodeServers(source, projects, read)
    : found.flatMap((path) => read(path));
  const theirs = [...found.map(([key]) => key), ...companions];
  const ours = Object.entries(value).filter(([key]) => !isHostFile && !theirs.includes(key));
  return {
    servers: servers.filter(({ entry }) => at(entry, ["disabled"]) !== true),
    rest: Object.fromEntries(ours),
  };
}

/** What Claude Code would start here: the user's servers, and over them those of this project. */
function claudeCodeServers(
  source: ConfigSource,
  projects: JsonObject,
  read: (path: string[], workspace: string) => HostServer[],
): HostServer[] {
  const here = resolve();
  const project = Object.keys(projects).find((folder) => resolve(folder) === here) ?? here;
  const scopes = [["mcpServers"], ["projects", project, "mcpServers"]];
  const servers = new Map(
    scopes.flatMap((path) => read(path, project)).map((server) => [server.title, server]),
  );
  if (servers.size === 0) {
    const problem = `no servers for ${here}; expected to be started in the folder of a project that has some`;
    throw mistake(source, ["projects"], problem);
  }
  const disabled = at(projects, [project, "disabledMcpServers"]);
  return [...servers.values()].filter(
    ({ title }) => !Array.isArray(disabled) || !disabled.includes(title),
  );
}

function at(value: unknown, [key, ...rest]: string[]): unknown {
  if (key === undefined) return value;
  return isJsonObject(value) ? at(value[key], rest) : undefined;
}
