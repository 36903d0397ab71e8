import { stat } from "node:fs/promises";
import { join, resolve as resolvePath } from "node:path";
import { pathToFileURL } from "node:url";
import {
  type Adapter,
  isJsonObject,
  type LazyAdapter,
  loadFailure,
  type Middleware,
} from "@proto/core";
import { type Config, configSchema } from "./schema.js";
import { type ConfigSource, check, mistake } from "./source.js";
import { substitute, variablesOf } from "./variables.js";

/** What one entry of `plugins` gave. */
export interface Plugin {
  /** The same while its entry and its file are. */
  key: string;
  adapters: (Adapter | LazyAdapter)[];
  middleware: Middleware[];
}

type Export = Adapter | LazyAdapter | Middleware;

/** Imports a config's plugins. One that is among `known`, and unchanged, is not made again. */
export async function loadPlugins(
  entries: Config["plugins"],
  source: ConfigSource,
  known: Plugin[] = [],
): Promise<Plugin[]> {
  const plugins: Plugin[] = [];
  for (const [index, { module, options }] of entries.entries()) {
    const wrong = (problem: string) => mistake(source, ["plugins", index], problem);
    const failed = (error: unknown) => {
      throw wrong(loadFailure(module, error));
    };
    const url = await locate(module, source.directory).catch(failed);
    const key = JSON.stringify([url, options]);
    const same = known.find((one) => one.key === key);
    const made: unknown = same ?? (await make(url, options).catch(failed));
    const exported = same ? [] : [made].flat();
    if (!exported.every(isExport))
      throw wrong(
        `expected the default export of ${module} to be an adapter, middleware, a list of them, or a function that gives such`,
      );
    plugins.push(
      same ?? {
        key,
        adapters: exported.filter(isAdapter),
        middleware: exported.filter((one) => !isAdapter(one)),
      },
    );
  }
  return plugins;
}

/** Imports the plugins of a config, whose other keys need not be valid. */
export async function loadPluginsOf(source: ConfigSource): Promise<Plugin[]> {
  const { value, file } = source;
  if (!isJsonObject(value) || value.plugins === undefined) return [];
  const path = ["plugins"];
  const written =
    file === undefined
      ? value.plugins
      : substitute(source, value.plugins, await variablesOf(source, value), path);
  return loadPlugins(check(source, path, configSchema.shape.plugins, written), source);
}

/** Whether a plugin is named by its path, and not as a package. */
export function isPluginPath(module: string): boolean {
  return /^[./\\]|^[a-z]:[\\/]|^[^@/]+\.[cm]?[jt]s$/i.test(module);
}

/**
 * A package is looked for from the config's folder. Node caches a module by its URL, so the URL holds
 * the time at which the file changed.
 */
async function locate(module: string, directory: string): Promise<string> {
  const parent = pathToFileURL(join(directory, "config")).href;
  const url = isPluginPath(module)
    ? pathToFileURL(resolvePath(directory, module))
    : new URL((await import("import-meta-resolve")).resolve(module, parent));
  return `${url}?changed=${Math.round((await stat(url)).mtimeMs)}`;
}

async function make(url: string, options: unknown): Promise<unknown> {
  const { default: exported } = await import(url);
  return typeof exported === "function" ? exported(options) : exported;
}

function isExport(value: unknown): value is Export {
  const isNamed =
    typeof value === "object" &&
    value !== null &&
    "name" in value &&
    typeof value.name === "string";
  return (
    isNamed && ["capabilities", "load", "run", "callTool", "generate"].some((key) => key in value)
  );
}

function isAdapter(value: Export): value is Adapter | LazyAdapter {
  return "capabilities" in value || "load" in value;
}
