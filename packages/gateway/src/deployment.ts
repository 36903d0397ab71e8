import { isDeepStrictEqual } from "node:util";
import { type Logger, ProtoError, type Redactor, type Registry, type Router } from "@proto/core";
import { isLoopback } from "@proto/wire/internal";
import type { Access } from "./access/access.js";
import { checkGuarded } from "./access/exposure.js";
import { checkKeyNames } from "./access/key-names.js";
import { checkFoldersGiven, type PrivateFiles } from "./access/private-files.js";
import { secretsOf } from "./access/secrets.js";
import type { StoredKeys } from "./access/stored-keys.js";
import { checkCallers, checkReferences, serveSettings } from "./assemble.js";
import type { Fleet } from "./backends/fleet.js";
import type { LoadedConfig } from "./config/load.js";
import type { Config } from "./config/schema.js";
import { mistake } from "./config/source.js";
import type { Extensions } from "./extensions.js";

/** What a new config changed, by the backends' names. */
export type Reloaded = Record<"added" | "changed" | "removed", string[]> & {
  /** The keys that were edited, but are read only at the start. */
  needRestart: string[];
};

/** Where the config that was last given is not the one in effect. Times are in milliseconds since the epoch. */
export interface ConfigStatus {
  /** The latest edit was refused, and the config before it stays. */
  rejected?: { message: string; at: number };
  /** The keys that were edited, but are read only at the start. */
  needRestart?: { keys: string[]; at: number };
}

export interface DeploymentParts {
  registry: Registry;
  router: Router;
  extensions: Extensions;
  fleet: Fleet;
  access: Access;
  keys: StoredKeys;
  redactor: Redactor;
  privateFiles: PrivateFiles;
  logger: Logger;
  /** The program says who callers are. */
  isAuthenticatedOutside: boolean;
}

const readOnce = [
  "listen",
  "publicUrl",
  "store",
  "serve",
  "push",
  "questionTimeout",
  "tasks",
  "tracing",
] as const;
const limitsReadOnce = ["messageBytes", "jsonDepth", "bufferBytes"] as const;

/** The config that a gateway runs on. A new one takes effect whole, or not at all. */
export class Deployment {
  /** It holds the settings that are read once as they were at the start. */
  loaded: LoadedConfig;
  status: ConfigStatus = {};
  readonly #parts: DeploymentParts;
  readonly #listeners = new Set<() => void>();
  #ruleIds: string[] = [];
  /** Why other machines can reach the gateway, if they can. */
  #exposure?: Parameters<typeof checkGuarded>[1];
  #latest: Promise<unknown> = Promise.resolve();

  constructor(loaded: LoadedConfig, parts: DeploymentParts) {
    this.loaded = loaded;
    this.#parts = parts;
    if (loaded.config.publicUrl !== undefined)
      this.#exposure = {
        path: ["publicUrl"],
        reason: "whoever reaches the proxy reaches the gateway",
      };
  }

  /** Puts the first config into effect, and gives its settings for serving. */
  async start() {
    return (await this.#apply(this.loaded)).serving;
  }

  /** One at a time. Rejects, with nothing changed, for a mistake. `redact` knows the secrets of what `load` read. */
  reload(
    load: () => Promise<LoadedConfig>,
    redact: (message: string) => Promise<string>,
  ): Promise<Reloaded> {
    const result = this.#latest
      .then(async () => this.#replace(await load()))
      .catch(async (error) => {
        this.reject(await redact(ProtoError.from(error).message));
        throw error;
      });
    this.#latest = result.catch(() => {});
    return result;
  }

  /** Notes that an edit was not taken, until one is. */
  reject(problem: string): void {
    const rejected = { message: this.#parts.redactor.text(problem), at: Date.now() };
    this.status = { ...this.status, rejected };
  }

  /** Throws if `host`, which is given at `path`, must not be listened on. Later configs are held to it too. */
  checkHost(host: string, path: string[]): void {
    if (isLoopback(host)) return;
    const exposure = { path, reason: `${host} is reachable from other machines` };
    checkGuarded(this.loaded, exposure, this.#parts.isAuthenticatedOutside);
    this.#exposure ??= exposure;
  }

  /** Tells of each new config, and of stored keys that have ended. Returns a way to stop. */
  readonly watch = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };

  announce(): void {
    for (const listener of this.#listeners) listener();
  }

  /** Resolves when no reload is under way. */
  async settled(): Promise<void> {
    await this.#latest;
  }

  async #replace(next: LoadedConfig): Promise<Reloaded> {
    const was = this.loaded.config;
    const now = next.config;
    if (next.source.isEmpty) throw mistake(next.source, [], "the file is empty");
    // A file that is read while half written must not open the gateway to all.
    if (was.auth && !now.auth && !now.allowUnauthenticated)
      throw mistake(
        next.source,
        ["auth"],
        'missing; to drop it without a restart, set "allowUnauthenticated: true"',
      );
    const isNew = (name: string) => !Object.hasOwn(was.auth?.keys ?? {}, name);
    // Another process may just have made or revoked a key of such a name.
    if (Object.keys(now.auth?.keys ?? {}).some(isNew))
      await this.#parts.keys.confirm().catch(() => {});
    checkKeyNames(next, this.#parts.keys);
    const needRestart = [
      ...readOnce.filter((key) => !isDeepStrictEqual(was[key], now[key])),
      ...limitsReadOnce.flatMap((key) =>
        was.limits[key] === now.limits[key] ? [] : `limits.${key}`,
      ),
    ];
    const kept = Object.fromEntries(readOnce.map((key) => [key, was[key]])) as Partial<Config>;
    const config = {
      ...now,
      ...kept,
      limits: { ...was.limits, perCaller: now.limits.perCaller },
    };
    const { changes } = await this.#apply({ ...next, config });
    this.status =
      needRestart.length > 0 ? { needRestart: { keys: needRestart, at: Date.now() } } : {};
    return { ...changes, needRestart };
  }

  async #apply(loaded: LoadedConfig) {
    const {
      registry,
      router,
      extensions,
      fleet,
      access,
      redactor,
      logger,
      isAuthenticatedOutside,
    } = this.#parts;
    const { config, source } = loaded;
    if (isAuthenticatedOutside && config.auth)
      throw mistake(
        source,
        ["auth"],
        "expected none, since the program authenticates callers itself",
      );
    if (this.#exposure) checkGuarded(loaded, this.#exposure, isAuthenticatedOutside);
    if (config.cors.origins.includes("*")) {
      const exposure = {
        path: ["cors", "origins"],
        reason: '"*" lets every web page call the gateway',
      };
      checkGuarded(loaded, exposure, isAuthenticatedOutside);
    }
    // Those of earlier configs stay known, as their backends may still be running.
    redactor.add([access.operatorToken, ...secretsOf(loaded)]);
    const change = await extensions.begin(loaded);
    const staged = await fleet
      .stage(loaded, change.leaving)
      .catch((error) => change.undo().then(() => Promise.reject(error)));
    let serving: Awaited<ReturnType<typeof serveSettings>>;
    try {
      checkReferences(loaded, staged.backends, registry);
      if (!isAuthenticatedOutside) checkCallers(loaded);
      if (config.auth || isAuthenticatedOutside) checkFoldersGiven(loaded, staged.secretPaths);
      serving = await serveSettings(loaded, registry, change.leaving);
    } catch (error) {
      await staged.undo();
      await change.undo();
      throw error;
    }

    // Nothing is awaited between these, so no request sees a part of each config.
    const changes = staged.commit();
    this.#parts.privateFiles.learn(loaded, staged.secretPaths);
    for (const id of this.#ruleIds) router.remove(id);
    this.#ruleIds = config.routes.map((rule) => router.add(rule));
    access.auth = config.auth;
    this.loaded = loaded;
    await change.commit().catch((error) => logger.warn({}, ProtoError.from(error).message));
    this.announce();
    return { changes, serving };
  }
}
