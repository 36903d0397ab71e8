import { createRequire } from "node:module";
import { resolve } from "node:path";
import { abortable, type Context, ProtoError } from "@proto/core";
import { ProcessPool, RpcPeer, type RpcPeerOptions, spawnDuplex } from "@proto/wire";
import type { Settings } from "../config.js";
import type { Options } from "./backends.js";

const isWindows = process.platform === "win32";
const systemPython = isWindows ? "python" : "python3";
const ownPython = isWindows ? ".venv\\Scripts\\python" : ".venv/bin/python";
const howToInstall = `With Python 3.10 or later, run "${systemPython} -m venv .venv && ${ownPython} -m pip install autogen-agentchat==0.7.5 autogen-ext==0.7.5" beside the config, and set "python: ${ownPython}".`;

export type Handlers = Pick<RpcPeerOptions, "request" | "notification">;

/** A team's Python processes: one for each turn, and no more than `maxProcesses`. */
export class Sidecars {
  readonly pool: ProcessPool<RpcPeer>;
  readonly #settings: Settings;
  readonly #options: Options;

  constructor(settings: Settings, options: Options) {
    this.#settings = settings;
    this.#options = options;
    const { maxProcesses: max = 8 } = settings;
    this.pool = new ProcessPool({ name: options.name, max, stop: (peer) => peer.close() });
  }

  /** Resolves once AutoGen is imported. The caller is to `remove` the process from the pool. */
  async start(cwd: string | undefined, handlers: Handlers, context: Context): Promise<RpcPeer> {
    const { name, limits, logger } = this.#options;
    let settle = (_problem?: ProtoError) => {};
    const started = new Promise<ProtoError | undefined>((done) => (settle = done));
    const missing = (problem: string) =>
      new ProtoError("unavailable", `${problem} ${howToInstall}`);
    let hasStarted = false;
    const spawn = () => {
      let problem: ProtoError | undefined;
      const peer: RpcPeer = new RpcPeer(spawnDuplex(this.#command(cwd), this.#options), {
        limits,
        logger,
        request: handlers.request,
        notification: (method, params) => {
          if (method !== "started") return handlers.notification?.(method, params);
          hasStarted = !params?.problem;
          if (hasStarted) return settle();
          problem = missing(`"${name}" could not load AutoGen: ${params?.problem}.`);
          this.pool.crashed(peer, problem, { atStart: true });
          settle(problem);
        },
        closed: (reason) => {
          if (reason.code !== "unavailable" || problem) return settle(reason);
          const failure = hasStarted ? reason : missing(reason.message);
          this.pool.crashed(peer, failure, { atStart: !hasStarted });
          settle(failure);
        },
      });
      return peer;
    };
    const peer = await this.pool.start(context, spawn);
    try {
      const problem = await abortable(started, context.signal);
      if (problem) throw problem;
      return peer;
    } catch (error) {
      await this.pool.remove(peer);
      throw error;
    }
  }

  #command(cwd: string | undefined) {
    const { python = systemPython, env } = this.#settings;
    const { directory = "." } = this.#options;
    // The manifest says where the script is, as it lies elsewhere in the CLI's bundle.
    const script = createRequire(import.meta.url).resolve("#autogen-sidecar");
    const program = /[\\/]/.test(python) ? resolve(directory, python) : python;
    return { command: [program, "-B", script], cwd, env };
  }
}
