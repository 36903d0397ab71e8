import type { ZodType } from "zod";
import type { Backend, Backends, Ports } from "./backends.js";
import type { CliHooks } from "./cli-hooks.js";
import type { Caller, Context, Warning } from "./context.js";
import type { ProtoError } from "./errors.js";
import type { Importer } from "./importer.js";
import type { Json } from "./json.js";
import type { Limits } from "./limits.js";
import type { Logger } from "./logger.js";
import type { Message } from "./message.js";
import type { ConnectionStats } from "./meter.js";
import type { Nodes } from "./nodes.js";
import type { Agent } from "./ports/agent.js";
import type { Model, SearchModel } from "./ports/model.js";
import type { OtherNames, Toolset } from "./ports/toolset.js";
import type { Registry } from "./registry.js";
import type { Records, Tasks } from "./tasks.js";
import type { Duplex, HttpRequest, HttpService, Listener, StreamService } from "./transport.js";

/** What an adapter carries. Each flag is a promise: the contract suite has tests for it. */
export type Capability =
  | "agents"
  | "tools"
  | "models"
  /** An agent's output, or a tool's progress, arrives as it is produced. */
  | "streaming"
  | "questions"
  | "cancellation"
  | "conversations"
  | "files"
  /** Structured data arrives as data, not as text. */
  | "data"
  | "resume";

export type ConnectionState = "idle" | "connecting" | "connected" | "failed" | "closed";

/** A backend presented as a port. It connects on first use, and again after a failure. */
export interface Connection<Port> {
  port: Port;
  readonly state: ConnectionState;
  stats(): ConnectionStats;
  /** Throws if the backend plainly cannot work, as with a missing command. Does no work. */
  check?(): Promise<void>;
  /** Has a person log in to the backend, and keeps the credentials for later calls. */
  login?(options: LoginOptions): Promise<void>;
  /** The files and folders in which it keeps secrets, such as its logins. */
  secretPaths?: string[];
  /** For a toolset that keeps state in a process of ours. A gateway makes such calls on one node. */
  stateful?: Stateful;
  /** For a toolset that has to rename some of its backend's tools. */
  otherNames?: OtherNames;
  /** Its description and its tools do not come from the backend, and so do not show that it works. */
  isDescribedOffline?: boolean;
  /**
   * For a toolset that is described offline: asks whether the backend is there, and does no work. Rejects
   * if it is not, and gives `false` if its answer leaves open whether it would take a call.
   */
  reach?(context: Context): Promise<boolean>;
  close(): Promise<void>;
}

/** How a backend's state is divided among its callers, and how long it lasts. */
export interface Stateful {
  /** The same for all calls that may meet the same state. Nothing for state that only their session has. */
  scopeOf(context: Context): string | undefined;
  /** State that has not been used for this long is gone. */
  idleMs: number;
}

export interface LoginOptions {
  /** Gets the person to the page at `url`. Their browser has to run on this machine. */
  open(url: string): unknown;
  /** The id of the one caller that the login is for. Default: all who have none of their own. */
  caller?: string;
  /** Ends the wait. Default: five minutes do. */
  signal?: AbortSignal;
}

export interface ConnectOptions {
  /** The backend's name, for messages. */
  name?: string;
  /** Where relative paths start. Default: the working directory. */
  directory?: string;
  limits?: Limits;
  logger?: Logger;
  registry?: Registry;
  /** The toolsets that an agent's config may name. */
  toolsets?: Record<string, Toolset>;
  /**
   * Another backend that an agent's config may name, behind the middleware. Models and toolsets are
   * there from the start, and other agents by the time of `check` or a call.
   */
  backend?(name: string): Backend | undefined;
  /** Not every permission of this agent is its caller's to grant, so none may be switched off. */
  guarded?: boolean;
  /**
   * Whether a file holds the program's own secrets or its store, or is in a folder that does. Such a
   * file is never read, written or copied for an agent. Links are followed; it need not exist.
   */
  isPrivate?(path: string): boolean;
  /** Values that are kept for a caller in a store which other processes can open, as long as tasks are. */
  records?(namespace: string, caller: string): Records;
  /**
   * Gives what takes the place of `env` in a process that works for this caller alone, if anything does.
   * That is how a gateway knows whose it is when the process calls the gateway's own models.
   */
  envFor?(caller: Caller, env: Record<string, string> | undefined): CallerEnv | undefined;
  /**
   * Is told when a child process of the backend has ended, and whether we stopped it. `lastLines` are the
   * end of its stderr, and grow until that closes.
   */
  onExit?(reason: ProtoError, lastLines: string[], wasStopped: boolean): void;
  /** Is told of a tool error that is the backend's fault and not its caller's, such as a refused key. */
  onToolFault?(error: ProtoError, caller: Caller): void;
  /** Opens a stream to the backend, in place of an address in the config. Not all adapters take it. */
  dial?(): Duplex;
}

/** The variables of a process that works for one caller. */
export interface CallerEnv {
  env: Record<string, string>;
  /** Wait for this before giving the process work. It never rejects. */
  ready: Promise<unknown>;
  /** Call this when the process has ended, or its work for the caller has. */
  release(): void;
}

/** Where a webhook that a caller names may be. */
export interface PushPolicy {
  /** The private addresses, ranges such as `10.0.0.0/8`, and host names that are allowed. */
  allow?: string[];
  /** Whether every public address is. Default true. */
  public?: boolean;
}

/** What to serve is `backends`, or else the ports given by name. The rest has defaults. */
export interface ServeOptions extends Ports {
  backends?: Backends;
  /** Default: a task engine of the server's own, in memory. */
  tasks?: Tasks;
  /** Throws `unauthenticated` to refuse a request. Default: everyone is `anonymous`. */
  authenticate?(request: HttpRequest): Caller | Promise<Caller>;
  /**
   * What callers are to be told of `authenticate`, if it now takes a key: as a Bearer token or in
   * `x-api-key`. With an `issuer`, it also takes that OAuth server's tokens.
   */
  security?(): { issuer?: string; scopes?: string[] } | undefined;
  push?: PushPolicy;
  /** For callers that search for tools. Without it, tools are ranked by their words alone. */
  searchModel?: SearchModel;
  /** A gateway gives this if other processes can open its store, and so may get its callers' requests. */
  nodes?: Nodes;
  /** Where relative paths start. Default: the working directory. */
  directory?: string;
  registry?: Registry;
  limits?: Limits;
  logger?: Logger;
}

export interface StreamOptions extends ServeOptions {
  /** The one backend to serve. */
  name?: string;
  /** Who is at the other end. Default: `anonymous`. */
  caller?: Caller;
  /** Shows the caller only `search_tools` and `call_tool`, by which it reaches all other tools. */
  toolSearch?: boolean;
}

/** One message of a protocol, to and from its bytes. */
export interface Codec {
  /**
   * Throws `malformed` or `invalid_request` for bytes that are damaged, and `unsupported` for sound
   * ones that carry no message, such as a handshake.
   */
  decode(bytes: Uint8Array): Message;
  /**
   * Cuts a capture into its messages, as views of it, where the protocol frames them itself. Throws, with an
   * `offset`, where it is damaged. Default: JSON is cut into values, and anything else is one message.
   */
  split?(bytes: Uint8Array): Iterable<Uint8Array>;
  /** Reports to `warn` each part or field that it degrades or leaves out. */
  encode(message: Message, warn: (warning: Warning) => void): Uint8Array;
}

/** What is known of an input whose protocol is in question. */
export interface Sample {
  bytes: Uint8Array;
  /** The bytes parsed, if they are JSON. */
  json?: Json;
  path?: string;
  /** By their names in lower case. */
  headers?: Record<string, string | undefined>;
}

/** Where an adapter belongs in a gateway, which has to know that before it loads one. */
export interface Placement {
  /**
   * The paths that it serves, with all below them, in place of `/NAME`. Its service sees them less
   * their first segment. One with a `header` takes only the requests that have that, and goes first.
   */
  paths?: readonly { path: string; header?: string }[];
  /** Whether a backend with these settings is its own, whatever `protocol` they name or leave out. */
  claims?(settings: Record<string, unknown>): boolean;
  /** For what `proto serve` prints: how its callers reach the backend `name` of the gateway at `url`. */
  directions?(url: string, name: string): string;
  importer?: Importer;
}

/** A protocol, as a plain value. */
export interface Adapter<Config = unknown, Settings extends object = object> extends Placement {
  /** Also its `protocol` in a config, and its key in `native`. */
  name: string;
  version: string;
  description?: string;
  /** The protocol it speaks, where that is not its name. */
  protocol?: string;
  capabilities: readonly Capability[];
  /** Adapters that must be running for this one to run. */
  dependsOn?: readonly string[];
  /** The settings of a backend that `connect` reaches. */
  config: ZodType<Config>;
  /**
   * The mappings among those settings in which a name with no value is an entry, and is read as `{}`.
   * Anywhere else in a config file, such a key counts as absent.
   */
  bareNames?: readonly string[];
  connect?: {
    agent?(config: Config, options?: ConnectOptions): Connection<Agent>;
    toolset?(config: Config, options?: ConnectOptions): Connection<Toolset>;
    model?(config: Config, options?: ConnectOptions): Connection<Model>;
  };
  serve?: {
    /** A gateway's settings under `serve.NAME`. Its output joins the options of those below. */
    config?: ZodType<Settings>;
    /** A gateway mounts this at `/NAME`, the adapter's name, or at its `paths`. */
    http?(options: ServeOptions & Partial<Settings>): HttpService;
    stream?(duplex: Duplex, options: StreamOptions & Partial<Settings>): StreamService;
    /**
     * Serves on what its settings name, such as a socket, a port or a directory. A gateway calls this
     * if its config has `serve.NAME`. `checkHost` throws for a host that must not be listened on.
     */
    listen?(
      options: ServeOptions & Partial<Settings>,
      checkHost: (host: string) => void,
    ): Promise<Listener>;
    /**
     * The gateway path, and the body if that differs, with which a request that was sent to
     * `/auto/NAME` reaches the backend `name`. Default: `/ADAPTER/NAME` and what followed that.
     */
    auto?(name: string, request: Sample): { path: string; body?: string };
  };
  cli?: CliHooks;
  codec?: Codec;
  /** `possible` is for an input that another protocol could have written too. */
  detect?(sample: Sample): "certain" | "possible" | undefined;
  start?(): void | Promise<void>;
  stop?(): void | Promise<void>;
}
