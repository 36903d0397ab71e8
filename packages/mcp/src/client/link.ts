import {
  abortable,
  type Context,
  isJsonObject,
  type JsonObject,
  ProtoError,
  type Tool,
} from "@proto/core";
import { RpcError } from "@proto/wire";
import { fromThrown, hasCode, mcpCodes } from "../errors.js";
import { withMeta, withoutResultEnvelope } from "../native.js";
import { writeParamHeaders } from "../param-headers.js";
import { at, interactiveMethods, metaKeys, metaOf, modern, tasksExtension } from "../wire.js";
import { mcpPeer } from "./answer.js";
import { withTasks } from "./declared.js";
import type { Route } from "./dial.js";
import { type Agreement, modernMeta } from "./handshake.js";
import { wasTurnedAway } from "./http.js";
import { type List, type Manner, readList, toolList } from "./lists.js";
import { Opening } from "./opening.js";
import { Relay, type RelayOptions } from "./relay.js";
import { type Conversation, runLegacyTask, runRounds } from "./rounds.js";
import { Subscriptions } from "./subscriptions.js";
import type { OpenCall } from "./transport.js";
import { Watchdog } from "./watchdog.js";
import type { Watchers } from "./watchers.js";

const asideMs = 5000;
/** Nobody can cancel the reading of a list, so each page has a limit. */
const pageMs = 60_000;

export interface LinkOptions extends RelayOptions {
  route: Route;
  isChild: boolean;
  /** The links, this among them, whose calls may keep its server from answering. */
  neighbours(): Link[];
  watchers: Watchers;
  /** The link takes no more requests. Called at most once, and not for `close`. */
  broken(reason: ProtoError, hasHung: boolean): void;
}

/** A line to a server, of either revision: a child process, a socket, or an HTTP session. */
export class Link {
  /** Resolves when the handshake is done. */
  readonly ready: Promise<Agreement>;
  /** Called whenever its last call has ended, though a list may still be being read. */
  onIdle?: () => void;
  readonly #options: LinkOptions;
  readonly #relay: Relay;
  readonly #opening: Opening;
  readonly #capabilities: JsonObject;
  readonly #stopForwarding?: () => void;
  #agreement?: Agreement;
  #subscriptions?: Subscriptions;
  /** Of the tools as they were last listed, if they have been since they last changed. */
  #manners?: Map<string, Manner>;
  #logging?: Promise<unknown>;
  #watchdog?: Watchdog;
  #hang?: ProtoError;
  #rewatching?: NodeJS.Immediate;
  /** Stop the pages that are being read. */
  readonly #pages = new Set<AbortController>();
  readonly #active = { calls: 0, looks: 0 };
  #isOver = false;
  #closing?: Promise<void>;

  constructor(options: LinkOptions) {
    const { route, name } = options;
    const { capabilities, session } = options.seat();
    this.#options = options;
    this.#capabilities = capabilities;
    this.#relay = new Relay({
      ...options,
      changed: (change) => {
        if (change.type === "list" && change.list === "tools") this.#manners = undefined;
        options.changed(change);
      },
    });
    this.#opening = new Opening(route, name, capabilities, {
      request: (...given) => {
        this.#watchdog?.heard();
        return this.#relay.request(...given);
      },
      notification: (method, ...rest) => {
        this.#watchdog?.heard();
        if (method !== "notifications/subscriptions/acknowledged") {
          this.#relay.notification(method, ...rest);
        } else this.#subscriptions?.acknowledged();
      },
      closed: (reason) => {
        for (const call of this.#relay.calls.all()) call.over?.abort(reason);
        this.#break(reason);
      },
    });
    this.ready = this.#opening.agreement.then((agreement) => this.#begin(agreement));
    this.ready.catch((error) => this.#break(error));
    this.#stopForwarding = session?.listen((method, params) => {
      const isLegacy = this.#agreement && this.#agreement.revision < modern;
      if (isLegacy && method === "notifications/roots/list_changed") {
        this.#opening.transport.notify(method, params);
      }
    });
  }

  get isReady(): boolean {
    return this.#agreement !== undefined;
  }

  get hasCalls(): boolean {
    return this.#active.calls > 0;
  }

  get isBusy(): boolean {
    return !this.isReady || this.hasCalls || this.#active.looks > 0;
  }

  /** Whether its server has done nothing but list, and is not doing that now. */
  get isUnused(): boolean {
    const { audience, hasAsked } = this.#relay;
    return audience.requests === 0 && !hasAsked && this.#active.looks === 0;
  }

  /** Whether its server asks questions, and may still be running a call that was cancelled. */
  get isInDoubt(): boolean {
    return this.#relay.hasAsked && this.#relay.hasStray;
  }

  /** One request, through however many rounds it takes. The result is without its envelope. */
  request(method: string, params: JsonObject, context: Context): Promise<JsonObject> {
    this.#relay.audience.enter(context);
    const call = { context, isInteractive: interactiveMethods.has(method), isLook: false };
    return this.#while("calls", () => this.#request(method, params, { ...call, answering: 0 }));
  }

  list<Item>(list: List<Item>, context: Context): Promise<Item[]> {
    const request = (method: string, params: JsonObject) => this.#page(method, params, context);
    return this.#while("looks", () => readList(list, this.#options.name, request, context));
  }

  listTools(context: Context): Promise<Tool[]> {
    return this.#while("looks", async () => {
      const { revision } = await abortable(this.ready, context.signal);
      const manners = new Map<string, Manner>();
      const hasHeaders = revision >= modern && this.#opening.transport.hasHeaders;
      const tools = await this.list(toolList(manners, hasHeaders), context);
      this.#manners = manners;
      return tools;
    });
  }

  /** Tells the server of a change in who is watching. Rejects if it will not report on `uri`. */
  async watch(uri?: string): Promise<void> {
    await this.ready;
    await this.#subscriptions?.update(uri).catch((error) => {
      throw fromThrown(error);
    });
  }

  /** The same without waiting, and once for many watchers that come or go together. */
  rewatch(): void {
    this.#rewatching ??= setImmediate(() => {
      this.#rewatching = undefined;
      if (!this.#isOver) this.watch().catch(() => {});
    });
  }

  close(): Promise<void> {
    this.#isOver = true;
    this.#stopForwarding?.();
    this.#subscriptions?.close();
    this.#watchdog?.close();
    this.#closing ??= this.#opening.close();
    return this.#closing;
  }

  async #while<T>(kind: "calls" | "looks", work: () => Promise<T>): Promise<T> {
    this.#active[kind]++;
    try {
      return await work();
    } finally {
      if (--this.#active[kind] === 0 && kind === "calls") this.onIdle?.();
    }
  }

  #break(reason: unknown): void {
    if (this.#isOver) return;
    this.#isOver = true;
    this.#options.broken(ProtoError.from(reason, "unavailable"), this.#hang !== undefined);
  }

  #giveUp(reason: ProtoError): void {
    this.#hang = reason;
    for (const page of this.#pages) page.abort(reason);
    this.#break(reason);
  }

  async #begin(agreement: Agreement): Promise<Agreement> {
    const { name, watchers, neighbours, isChild, seat } = this.#options;
    const _meta = modernMeta(this.#capabilities);
    const { transport } = this.#opening;
    this.#subscriptions = new Subscriptions({
      agreement,
      request: (method, params, context) => this.request(method, params, context),
      listen: (notifications, signal) =>
        transport.request("subscriptions/listen", { notifications, _meta }, { signal }),
      watchers: () => [...watchers.ofResources(seat())],
      // The lists of such a child are kept for others, whether or not anybody is watching.
      isWanted: () =>
        (isChild && (seat().spare ?? seat()).use === "spare") || watchers.any(seat()) !== undefined,
      resumed: () => watchers.catchUp(seat()),
    });
    // Before any call, which could cause a change.
    await this.#subscriptions.update();
    this.#agreement = agreement;
    if (this.#isOver) return agreement;
    const [ping, params] =
      agreement.revision < modern ? ["ping", {}] : ["server/discover", { _meta }];
    this.#watchdog = new Watchdog({
      name,
      pingsIdle: isChild,
      isWaiting: () => this.isBusy,
      calls: () => neighbours().flatMap((link) => link.#relay.calls.all().filter(isWork)),
      probe: (what, signal) =>
        transport.request(what === "ping" ? ping : "tools/list", params, { signal }),
      hung: (reason) => this.#giveUp(reason),
    });
    return agreement;
  }

  async #page(method: string, params: JsonObject, given: Context): Promise<JsonObject> {
    await abortable(this.ready, given.signal);
    const limit = new AbortController();
    const timer = setTimeout(() => {
      const message = `"${this.#options.name}" did not answer "${method}" in ${pageMs / 1000} s.`;
      const reason = new ProtoError("unavailable", message);
      limit.abort(reason);
      if (this.#relay.audience.requests === 0) this.#giveUp(reason);
    }, pageMs).unref();
    const context = { ...given, signal: AbortSignal.any([given.signal, limit.signal]) };
    const call = { context, isInteractive: false, isLook: true, answering: 0 };
    this.#pages.add(limit);
    return this.#request(method, params, call).finally(() => {
      clearTimeout(timer);
      this.#pages.delete(limit);
    });
  }

  async #request(method: string, params: JsonObject, call: OpenCall): Promise<JsonObject> {
    const { signal } = call.context;
    try {
      const agreement = this.#agreement ?? (await abortable(this.ready, signal));
      return withoutResultEnvelope(await this.#call(agreement, method, params, call));
    } catch (error) {
      if (signal.aborted) throw signal.reason;
      throw this.#hang && hasCode(error, "shutdown")
        ? this.#hang.afterDispatch()
        : fromThrown(error);
    }
  }

  async #call(agreement: Agreement, method: string, params: JsonObject, call: OpenCall) {
    const { context } = call;
    const { calls } = this.#relay;
    const isLegacy = agreement.revision < modern;
    if (method === "tools/call" && !this.#manners && this.#hasManners(agreement)) {
      await this.#learnManners(context);
    }
    if (isLegacy && !call.isLook && mcpPeer(context)?.settings?.logLevel)
      await this.#askForLogs(agreement, context);
    const progressToken = calls.add(call);
    try {
      const _meta = { ...metaOf(params), ...context.trace, progressToken };
      const result = await (isLegacy
        ? this.#legacy(method, { ...params, _meta }, call)
        : this.#modern(method, { ...params, _meta }, call));
      call.hasResult = true;
      return result;
    } finally {
      this.#relay.ended(call);
      calls.delete(progressToken);
      call.over?.abort(new ProtoError("cancelled", "The question was withdrawn."));
    }
  }

  async #legacy(method: string, params: JsonObject, call: OpenCall): Promise<JsonObject> {
    const to = this.#conversation(call, this.#capabilities, undefined);
    const needsTask = method === "tools/call" && this.#manners?.get(`${params.name}`)?.needsTask;
    const result = await (needsTask ? runLegacyTask(params, to) : to.send(method, params));
    // In these revisions it is an object, so `null` is how some SDKs write that there is none.
    if (result.structuredContent === null) delete result.structuredContent;
    return result;
  }

  async #modern(method: string, params: JsonObject, call: OpenCall): Promise<JsonObject> {
    const { context } = call;
    const peer = mcpPeer(context);
    // A legacy session that has set no level leaves the choice to the server.
    const logLevel = peer?.settings?.logLevel ?? (peer?.session && "info");
    const run = (capabilities: JsonObject) => {
      const meta = { ...modernMeta(capabilities), [metaKeys.logLevel]: logLevel };
      return runRounds(method, params, this.#conversation(call, capabilities, meta));
    };
    const capabilities = this.#capabilities;
    try {
      return await run(context.detach ? withTasks(capabilities) : capabilities);
    } catch (error) {
      // Both of these refusals come before any work, so the request is safe to repeat.
      if (!(error instanceof RpcError) || method !== "tools/call") throw error;
      const needsTask = at(error.data, "requiredCapabilities", "extensions", tasksExtension);
      if (error.code === mcpCodes.headerMismatch) await this.#learnManners(context);
      else if (!needsTask) throw error;
      return run(needsTask || context.detach ? withTasks(capabilities) : capabilities);
    }
  }

  #conversation(
    call: OpenCall,
    capabilities: JsonObject,
    meta: JsonObject | undefined,
  ): Conversation {
    const { name } = this.#options;
    const { transport } = this.#opening;
    const stamp = (params: JsonObject) => (meta ? withMeta(params, meta) : params);
    return {
      name,
      call,
      capabilities,
      send: async (method, params) => {
        const manner = method === "tools/call" ? this.#manners?.get(`${params.name}`) : undefined;
        const headers = manner && writeParamHeaders(manner.headers, params.arguments);
        const options = { signal: call.context.signal, origin: call, headers };
        this.#watchdog?.sent();
        const result = await transport.request(method, stamp(params), options).finally(() => {
          if (!options.signal.aborted) this.#watchdog?.heard();
        });
        if (isJsonObject(result)) return result;
        throw new ProtoError("backend_failed", `The result of "${name}" is no object.`);
      },
      tell(method, params) {
        const signal = AbortSignal.timeout(asideMs);
        transport.request(method, stamp(params), { signal }).catch(() => {});
      },
    };
  }

  /** Whether a tool's definition can bear on how it is called. */
  #hasManners({ revision, capabilities }: Agreement): boolean {
    if (revision >= modern) return this.#opening.transport.hasHeaders;
    return at(capabilities, "tasks", "requests", "tools", "call") !== undefined;
  }

  /** A server that cannot list its tools may still run one. */
  async #learnManners(context: Context): Promise<void> {
    await this.listTools({ ...context, warn() {} }).catch((error) => {
      if (wasTurnedAway(error) || context.signal.aborted) throw error;
    });
  }

  /** A legacy server has one level for all who share it, so it sends everything, to be filtered. */
  #askForLogs({ capabilities }: Agreement, { signal }: Context): Promise<unknown> | undefined {
    if (!capabilities.logging) return undefined;
    this.#logging ??= this.#opening.transport
      .request("logging/setLevel", { level: "debug" }, { signal: AbortSignal.timeout(asideMs) })
      .catch(() => {});
    return abortable(this.#logging, signal);
  }
}

function isWork({ isLook }: OpenCall): boolean {
  return !isLook;
}
