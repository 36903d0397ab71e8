import { type MiddlewareChain, ProtoError, type Registry } from "@proto/core";
import { expectedAdapter } from "./assemble.js";
import type { LoadedConfig } from "./config/load.js";
import { loadPlugins, type Plugin } from "./config/plugins.js";
import { mistake } from "./config/source.js";

/** A change that has been begun. Until `commit`, nothing that the old config needs is switched off. */
export interface Change {
  /** The adapters that the new config does without. */
  leaving: Set<string>;
  commit(): Promise<void>;
  undo(): Promise<void>;
}

/** What a config does to the registry and the middleware: its plugins, and its switches. */
export class Extensions {
  readonly #registry: Registry;
  readonly #middleware: MiddlewareChain;
  #plugins: Plugin[] = [];
  /** For each adapter that the config switches: whether it was on before that. */
  #enabledBefore = new Map<string, boolean>();

  constructor(registry: Registry, middleware: MiddlewareChain) {
    this.#registry = registry;
    this.#middleware = middleware;
  }

  /** Makes available what `loaded` needs. If it throws, it has undone that. */
  async begin(loaded: LoadedConfig): Promise<Change> {
    const registry = this.#registry;
    const plugins = await loadPlugins(loaded.config.plugins, loaded.source, [
      ...this.#plugins,
      ...loaded.plugins,
    ]);
    const added = plugins.filter((one) => !this.#plugins.includes(one));
    const removed = this.#plugins.filter((one) => !plugins.includes(one));
    const undoing: (() => unknown)[] = [];
    const undo = async () => {
      for (const step of undoing.reverse()) await step();
    };
    const unplugged = new Map(
      removed.flatMap(({ adapters }) => adapters.map((one) => [one.name, one])),
    );
    const enabledBefore = new Map<string, boolean>();
    const wanted = new Map([...this.#enabledBefore].filter(([name]) => registry.state(name)));

    try {
      this.#checkMiddleware(loaded, plugins, added, removed);
      for (const plugin of added) {
        for (const adapter of plugin.adapters) {
          const replaced = unplugged.get(adapter.name);
          if (replaced) {
            await registry.unregister(adapter.name);
            unplugged.delete(adapter.name);
            undoing.push(() => registry.register(replaced));
          }
          at(loaded, plugins.indexOf(plugin), () => registry.register(adapter));
          undoing.push(() => registry.unregister(adapter.name));
        }
      }
      for (const [name, isOn] of Object.entries(loaded.config.adapters)) {
        if (!registry.state(name) || unplugged.has(name))
          throw mistake(
            loaded.source,
            ["adapters", name],
            `unknown adapter; ${expectedAdapter(registry)}`,
          );
        enabledBefore.set(name, this.#enabledBefore.get(name) ?? registry.state(name) !== "off");
        wanted.set(name, isOn);
      }
      for (const [name, isOn] of wanted) {
        if (!isOn || registry.state(name) !== "off") continue;
        await registry.setEnabled(name, true);
        undoing.push(() => registry.setEnabled(name, false));
      }
    } catch (error) {
      await undo();
      throw error;
    }

    const off = [...wanted].flatMap(([name, isOn]) => (isOn ? [] : name));
    const commit = async () => {
      // In one step, so that no call finds the old middleware gone and the new not there.
      for (const { name } of removed.flatMap(({ middleware }) => middleware))
        this.#middleware.remove(name);
      for (const one of added.flatMap(({ middleware }) => middleware)) this.#middleware.add(one);
      this.#plugins = plugins;
      this.#enabledBefore = enabledBefore;
      await Promise.all(off.map((name) => registry.setEnabled(name, false)));
      for (const name of [...unplugged.keys()].reverse()) await registry.unregister(name);
    };
    return { leaving: new Set([...off, ...unplugged.keys()]), commit, undo };
  }

  #checkMiddleware(
    loaded: LoadedConfig,
    plugins: Plugin[],
    added: Plugin[],
    removed: Plugin[],
  ): void {
    const names = new Set(this.#middleware.names());
    for (const { name } of removed.flatMap(({ middleware }) => middleware)) names.delete(name);
    for (const plugin of added) {
      const twice = plugin.middleware.find(({ name }) => names.has(name) || !names.add(name));
      if (twice)
        throw mistake(
          loaded.source,
          ["plugins", plugins.indexOf(plugin)],
          `there is already middleware named "${twice.name}"`,
        );
    }
  }
}

function at({ source }: LoadedConfig, index: number, act: () => void): void {
  try {
    act();
  } catch (error) {
    throw mistake(source, ["plugins", index], ProtoError.from(error).message);
  }
}
