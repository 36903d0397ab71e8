import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { mkdir, readdir, rm, stat, utimes, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import {
  type AgentEvent,
  type ConnectOptions,
  type Context,
  defaultLimits,
  type Part,
  ProtoError,
  silentLogger,
} from "@proto/core";
import { durationMs } from "@proto/wire";
import type { Settings, WorkspaceSettings } from "../../config.js";
import { editorOf } from "../../editor-peer.js";
import { readChanges, recordBaseline } from "./changes.js";
import { runHook } from "./commands.js";

const maxSweepMs = 10 * 60_000;
const diffName = "workspace.diff";

export interface WorkspaceOptions extends ConnectOptions {
  name: string;
  /** The agent's `cwd`. */
  home: string;
  env: Settings["env"];
  /** Stops the process that runs in a workspace. */
  stopProcess(id: string): Promise<void>;
}

/**
 * A directory for each conversation. They outlast this process. Each is `ID/work`, with our record
 * of it in `ID/git`, and the file `ID/used` once it is set up.
 */
export class Workspaces {
  readonly #settings: WorkspaceSettings;
  readonly #options: WorkspaceOptions;
  readonly #root: string;
  readonly #keepMs: number;
  readonly #closing = new AbortController();
  readonly #sweeper: NodeJS.Timeout;
  readonly #inUse = new Map<string, number>();
  readonly #removals = new Map<string, Promise<void>>();

  constructor(settings: WorkspaceSettings, options: WorkspaceOptions) {
    const usual = join(
      ".proto",
      "workspaces",
      encodeURIComponent(options.name).replaceAll(".", "%2E"),
    );
    this.#settings = settings;
    this.#options = options;
    this.#root = resolve(options.directory ?? ".", settings.directory ?? usual);
    this.#keepMs = durationMs(settings.keep ?? "24h");
    this.#sweeper = setInterval(
      () => this.#sweep(),
      Math.min(this.#keepMs / 4, maxSweepMs),
    ).unref();
  }

  /** A conversation's id is its caller's choice, and so no name for a directory. */
  idOf(conversationId: string): string {
    return createHash("sha256").update(conversationId).digest("hex").slice(0, 32);
  }

  /** Sets a workspace up if need be, and keeps it from expiring until `leave` is called. */
  async enter(id: string, { signal, progress }: Context) {
    const paths = this.#paths(id);
    this.#inUse.set(id, (this.#inUse.get(id) ?? 0) + 1);
    const leave = () => {
      const users = (this.#inUse.get(id) ?? 1) - 1;
      if (users > 0) this.#inUse.set(id, users);
      else this.#inUse.delete(id);
      void this.#touch(id);
    };
    try {
      await this.#removals.get(id);
      const isNew = !(await this.#touch(id));
      if (isNew && this.#settings.setup) progress({ message: "Setting up the workspace." });
      if (isNew) await this.#create(id, AbortSignal.any([signal, this.#closing.signal]));
      return { cwd: paths.work, env: this.#env(id), isNew, leave };
    } catch (error) {
      leave();
      throw error;
    }
  }

  /** The changes since set-up, as an artifact. A failure to read them is only a warning. */
  async changes(id: string, { warn, peer }: Context): Promise<AgentEvent | undefined> {
    const { limits = defaultLimits, isPrivate } = this.#options;
    // As base64 it must still fit in a message.
    const maxBytes = Math.floor(limits.messageBytes / 2);
    const patch = await readChanges(this.#paths(id), maxBytes, isPrivate).catch((error) => {
      const isLarge = error.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER";
      const why = isLarge ? "is larger than half of limits.messageBytes" : "could not be read";
      if (!isLarge) this.#log(error);
      warn({ feature: "workspace", message: `The workspace's diff ${why}, and is left out.` });
    });
    if (!patch?.length) return undefined;
    // An editor would show text as the agent's words, in Markdown.
    const part: Part =
      isUtf8(patch) && !editorOf(peer)
        ? { type: "text", text: patch.toString() }
        : {
            type: "file",
            name: diffName,
            mediaType: "text/x-diff",
            bytes: patch.toString("base64"),
          };
    const description = "The changes to the workspace since it was set up, for git apply.";
    const artifact = { id: diffName, name: diffName, description, parts: [part] };
    return { type: "artifact", artifact, last: true };
  }

  /** Never rejects. If its teardown fails, the directory is kept, and is tried again when it expires. */
  remove(id: string): Promise<void> {
    const removal =
      this.#removals.get(id) ??
      this.#tearDown(id)
        .catch((error) => this.#log(error))
        .finally(() => this.#removals.delete(id));
    this.#removals.set(id, removal);
    return removal;
  }

  async close(): Promise<void> {
    clearInterval(this.#sweeper);
    this.#closing.abort(
      new ProtoError("shutdown", `The connection to "${this.#options.name}" is closed.`),
    );
    await Promise.all(this.#removals.values());
  }

  async #create(id: string, signal: AbortSignal): Promise<void> {
    const paths = this.#paths(id);
    await rm(paths.top, { recursive: true, force: true });
    await mkdir(paths.work, { recursive: true });
    try {
      await this.#run("setup", id, signal);
      await recordBaseline(paths).catch(async (error) => {
        this.#log(error);
        await rm(paths.git, { recursive: true, force: true });
      });
      await writeFile(paths.used, "");
    } catch (error) {
      if (!signal.aborted) this.#log(error);
      // Half a set-up may have made something that only the teardown removes.
      await this.#run("teardown", id, this.#closing.signal).catch(() => {});
      await rm(paths.top, { recursive: true, force: true });
      throw error;
    }
  }

  async #tearDown(id: string): Promise<void> {
    const { top, used } = this.#paths(id);
    await this.#options.stopProcess(id);
    if (await this.#touch(id)) await this.#run("teardown", id, this.#closing.signal);
    await rm(used, { force: true });
    await rm(top, { recursive: true, force: true });
  }

  async #run(name: "setup" | "teardown", id: string, signal: AbortSignal): Promise<void> {
    const command = this.#settings[name];
    const { home } = this.#options;
    if (command)
      await runHook({ name, command, home, cwd: this.#paths(id).work, env: this.#env(id), signal });
  }

  /** Other processes may share the directory, so the time of last use is kept there. */
  async #sweep(): Promise<void> {
    const ids = await readdir(this.#root).catch(() => []);
    for (const id of ids.filter((name) => /^[\da-f]{32}$/.test(name))) {
      const used = await stat(this.#paths(id).used).catch(() => undefined);
      if (this.#inUse.has(id)) await this.#touch(id);
      else if (used && Date.now() - used.mtimeMs > this.#keepMs && !this.#closing.signal.aborted)
        await this.remove(id);
    }
  }

  /** Returns whether the workspace is there. */
  #touch(id: string): Promise<boolean> {
    const now = new Date();
    return utimes(this.#paths(id).used, now, now).then(
      () => true,
      () => false,
    );
  }

  #paths(id: string) {
    const top = join(this.#root, id);
    return { top, work: join(top, "work"), git: join(top, "git"), used: join(top, "used") };
  }

  #env(id: string): Record<string, string> {
    const { env, home } = this.#options;
    return {
      ...env,
      PROTO_WORKSPACE: this.#paths(id).work,
      PROTO_WORKSPACE_ID: id,
      PROTO_CWD: home,
    };
  }

  #log(thrown: unknown): void {
    const { message, cause } = ProtoError.from(thrown);
    const { logger = silentLogger, name } = this.#options;
    logger.warn({ backend: name }, typeof cause === "string" ? `${message}\n${cause}` : message);
  }
}
