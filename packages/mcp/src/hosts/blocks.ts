import { resolve } from "node:path";
import { type Imported, type ImportFile, isJsonObject, type JsonObject } from "@proto/core";
import * as z from "zod";
import { type HostServer, toToolset } from "./server-entry.js";

/** Where hosts keep their servers. The last two are VS Code's `mcp.json` and `settings.json`. */
const blocks = [["mcpServers"], ["servers"], ["mcp", "servers"]] as const;

/** What stands beside those blocks, and may be pasted with them. */
const companions = ["inputs", "sandbox"];

const blockSchema = z.record(z.string(), z.unknown());

/** The servers that are switched on in a host's file, or in its blocks that were pasted into a config. */
export function readHostFile(file: ImportFile): Imported | undefined {
  const { value, isForeign } = file;
  const found = blocks.filter((path) => at(value, path) !== undefined);
  const projects = isForeign && isJsonObject(value.projects) ? value.projects : undefined;
  if (found.length === 0 && !projects) return undefined;
  const servers = projects
    ? claudeCodeServers(file, projects)
    : found.flatMap((path) => serversAt(file, path, file.workspace));
  return {
    keys: [...found.map(([key]) => key), ...companions],
    entries: servers
      .filter(({ entry }) => at(entry, ["disabled"]) !== true)
      .map((server) => ({ ...server, toBackend: (expand) => toToolset(file, server, expand) })),
  };
}

function serversAt(file: ImportFile, path: readonly string[], workspace: string): HostServer[] {
  const block = file.check(path, blockSchema.default({}), at(file.value, path));
  const inputs = inputDefaults(at(file.value, [...path.slice(0, -1), "inputs"]));
  return Object.entries(block).map(([title, entry]) => {
    return { title, path: [...path, title], entry, workspace, inputs };
  });
}

/** What Claude Code would start here: the user's servers, and over them those of this project. */
function claudeCodeServers(file: ImportFile, projects: JsonObject): HostServer[] {
  const here = resolve();
  const project = Object.keys(projects).find((folder) => resolve(folder) === here) ?? here;
  const scopes = [["mcpServers"], ["projects", project, "mcpServers"]];
  const all = scopes.flatMap((path) => serversAt(file, path, project));
  if (all.length === 0) {
    const problem = `no servers for ${here}; expected to be started in the folder of a project that has some`;
    throw file.mistake(["projects"], problem);
  }
  const disabled = at(projects, [project, "disabledMcpServers"]);
  const byTitle = new Map(all.map((server) => [server.title, server]));
  return [...byTitle.values()].filter(
    ({ title }) => !Array.isArray(disabled) || !disabled.includes(title),
  );
}

/** The answers that VS Code's `inputs` suggest for its prompts. */
function inputDefaults(inputs: unknown): Record<string, string> {
  return Object.fromEntries(
    (Array.isArray(inputs) ? inputs : [])
      .filter((input) => typeof input?.id === "string" && typeof input.default === "string")
      .map((input) => [input.id, input.default]),
  );
}

function at(value: unknown, [key, ...rest]: readonly string[]): unknown {
  if (key === undefined) return value;
  return isJsonObject(value) ? at(value[key], rest) : undefined;
}
