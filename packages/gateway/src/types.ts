import type {
  Backends,
  Duplex,
  Limits,
  Logger,
  LoginOptions,
  Middleware,
  MiddlewareChain,
  Ports,
  Registry,
  Router,
  ServeOptions,
  StreamService,
  Tasks,
} from "@proto/core";
import type { HttpHandler } from "@proto/wire";
import type { LoadConsole } from "./api/page.js";
import type { GatewayConfig } from "./config/written.js";
import type { ConfigStatus, Reloaded } from "./deployment.js";
import type { Probe, ProbeOptions } from "./health/probes.js";
import type { BackendStatus } from "./status.js";

/** Ports given here are served beside the backends of the config. */
export interface GatewayOptions<Protocol extends string = never, Provider extends string = never>
  extends Ports {
  registry: Registry;
  /** The path of a config file, or a config. Variables are replaced only in a file. */
  config?: string | GatewayConfig<Protocol, Provider>;
  /** The host app's idea of who the caller is, in place of the config's `auth`. */
  authenticate?: ServeOptions["authenticate"];
  middleware?: Middleware[];
  /** The path prefix to serve under. Express's mount path needs no mention. */
  basePath?: string;
  /** Whether to take up the tasks that a stopped process left, and delete old ones. Default true. */
  recover?: boolean;
  /** Keeps tasks in memory, and leaves the config's store unopened. */
  inMemory?: boolean;
  /** Imports the page to serve at `/console`, when that is asked for: `() => import("@proto/console")`. */
  console?: LoadConsole;
  logger?: Logger;
}

/** By itself it listens on nothing and sets no signal handler: the program that holds it does. */
export interface Gateway extends HttpHandler {
  registry: Registry;
  router: Router;
  middleware: MiddlewareChain;
  tasks: Tasks;
  /** Whether its store is one that other processes can open, and that outlasts this one. */
  isDurable: boolean;
  limits: Limits;
  /** The backends as a local caller of `protocol` sees them: routed, and unrestricted. */
  backends(protocol: string): Backends;
  /** Serves one backend, or all, on a duplex such as stdio. The peer is local, and needs no key. */
  serveStream(
    protocol: string,
    duplex: Duplex,
    name?: string,
    options?: { toolSearch?: boolean },
  ): Promise<StreamService>;
  /**
   * Starts the listeners named under `serve`, and adapters' unfinished work, until `close()`. `own` is
   * where the program serves the gateway, to which nudges link if there is no `publicUrl`.
   */
  startListeners(own?: {
    host: string;
    port: number;
  }): Promise<{ protocol: string; path?: string; address?: string }[]>;
  /**
   * Refuses new work, and waits for what is running and for its replies to be sent, until
   * `tasks.gracePeriod` is over or `signal` aborts. Tasks can still be read, answered and cancelled.
   * `close()` then hands the rest over.
   */
  drain(signal?: AbortSignal): Promise<void>;
  /** Makes an operator of whoever sends it as a key. It is new with each gateway, and is stored nowhere. */
  operatorToken: string;
  /** Whether some key, in the config or the store, has `admin: true`, so that nobody needs to be shown that token. */
  hasAdminKey(): boolean;
  /**
   * Reads the config file again, or takes `config` in its place. Running work finishes on the backend
   * that it began on. For a mistake it rejects with `invalid_config`, and nothing has changed.
   */
  reload<Protocol extends string = never, Provider extends string = never>(
    config?: GatewayConfig<Protocol, Provider>,
  ): Promise<Reloaded>;
  /** The files that the current config was read from, for a program to watch. */
  configFiles(): string[];
  /** Whether the latest edit of the config was refused, or needs a restart. */
  configStatus(): ConfigStatus;
  /** For a program that watches those files: notes in that status an edit that it will not reload. */
  rejectConfig(problem: string): void;
  /** How each backend is doing. */
  status(): BackendStatus[];
  /** The backends that plainly cannot work, such as those whose command is missing. Starts none. */
  check(only?: string): Promise<{ backend: string; message: string }[]>;
  /**
   * Tries the backends as `proto check` does, and `status()` then shows how they did. It starts no task,
   * but may start a process, or spend a few tokens of a model.
   */
  probe(options?: ProbeOptions): Promise<Probe[]>;
  /** Has a person log in to the backend `name`. */
  login(name: string, options: LoginOptions): Promise<void>;
  /** Where to listen: `HOST:PORT` if given, or as configured. Refuses a public address that is not well guarded. */
  address(override?: string): { host: string; port: number; publicUrl?: string };
}
