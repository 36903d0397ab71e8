import { stat } from "node:fs/promises";
import { join, resolve as resolvePath } from "node:path";
import { pathToFileURL } from "node:url";
import { type Adapter, type LazyAdapter, loadFailure, type Middleware } from "@proto/core";
import type { LoadedConfig } from "./config/load.js";
import { mistake } from "./config/source.js";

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
  { config, source }: LoadedConfig,
  known: Plugin[],
): Promise<Plugin[]> {
  const plugins: Plugin[] = [];
  for (const [index, { module, options }] of config.plugins.entries()) {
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

/** A package is looked for from the config's folder. Node keeps a module by its URL, so that has its time. */
async function locate(module: string, directory: string): Promise<string> {
  const isPath = /^[./\\]|^[a-z]:[\\/]|^[^@/]+\.[cm]?[jt]s$/i.test(module);
  const parent = pathToFileURL(join(directory, "config")).href;
  const url = isPath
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
