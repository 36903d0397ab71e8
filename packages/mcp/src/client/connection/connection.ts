import { abortable, type Context, type JsonObject, ProtoError, type Tool } from "@proto/core";
import { fromThrown, hasCode } from "../../errors.js";
import { withoutResultEnvelope } from "../../native.js";
import { interactiveMethods, metaOf, modern } from "../../wire.js";
import { Opening } from "../opening.js";
import type { Ride } from "../ride.js";
import type { Route } from "../transport/dial.js";
import type { OpenCall } from "../transport/transport.js";
import type { Watchers } from "../watchers.js";
import { type Agreement, modernMeta } from "./handshake.js";
import { type List, type Manner, readList, toolList } from "./pages.js";
import { Relay, type RelayOptions } from "./relay.js";
import { Sender } from "./sender.js";
import { Subscriptions } from "./subscriptions.js";
import { type Excuse, Watchdog } from "./watchdog.js";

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
  /** There as soon as `ready` has resolved. */
  #sender!: Sender;
  #watchdog?: Watchdog;
  #hang?: ProtoError;
  #rewatching?: NodeJS.Immediate;
  /** Stop the pages that are being read. */
  readonly #pages = new Set<AbortController>();
  /** The methods of the lists that its server has answered. */
  readonly #listed = new Set<string>();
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
        if (change.type === "list" && change.list === "tools" && this.isReady)
          this.#sender.manners = undefined;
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
      lateReply: (token) => {
        this.#watchdog?.heard();
        this.#relay.strays.delete(token);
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

  /** Whether exactly this party has set anything going on it. */
  hasServedOnly(party: string): boolean {
    return this.#relay.audience.only?.id === party;
  }

  /** Whether a call that may ask was cancelled just now, and may still be running. */
  get hasFreshStray(): boolean {
    return this.#relay.strays.hasFresh;
  }

  /** One request, through however many rounds it takes. The result is without its envelope. */
  request(method: string, params: JsonObject, context: Context, ride?: Ride): Promise<JsonObject> {
    this.#relay.audience.enter(context);
    const call = { context, ride, isInteractive: interactiveMethods.has(method), isLook: false };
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
      this.#sender.manners = manners;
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

  /** A server may build a list when it is first asked for it, which takes as long as a call. */
  #excuses(): Excuse[] {
    const { calls, strays } = this.#relay;
    return [...calls.all().filter((call) => !call.isLook || call.isFirstLook), ...strays.all()];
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
    const [ping, params] =
      agreement.revision < modern ? ["ping", {}] : ["server/discover", { _meta }];
    const watchdog = new Watchdog({
      name,
      pingsIdle: isChild,
      isWaiting: () => this.isBusy,
      excuses: () => neighbours().flatMap((link) => link.#excuses()),
      probe: (what, signal) =>
        transport.request(what === "ping" ? ping : "tools/list", params, { signal }),
      hung: (reason) => this.#giveUp(reason),
    });
    if (this.#isOver) watchdog.close();
    this.#watchdog = watchdog;
    this.#sender = new Sender({
      name,
      transport,
      agreement,
      watchdog,
      capabilities: this.#capabilities,
      listTools: (context) => this.listTools(context),
    });
    this.#agreement = agreement;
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
    const isFirstLook = !this.#listed.has(method);
    const call = { context, isInteractive: false, isLook: true, isFirstLook, answering: 0 };
    this.#pages.add(limit);
    return this.#request(method, params, call).finally(() => {
      clearTimeout(timer);
      this.#pages.delete(limit);
      if (!context.signal.aborted) this.#listed.add(method);
    });
  }

  async #request(method: string, params: JsonObject, call: OpenCall): Promise<JsonObject> {
    const { signal } = call.context;
    try {
      if (!this.isReady) await abortable(this.ready, signal);
      await this.#sender.prepare(method, call);
      return withoutResultEnvelope(await this.#call(method, params, call));
    } catch (error) {
      if (signal.aborted) throw signal.reason;
      throw this.#hang && hasCode(error, "shutdown")
        ? this.#hang.afterDispatch()
        : fromThrown(error);
    }
  }

  async #call(method: string, params: JsonObject, call: OpenCall): Promise<JsonObject> {
    const { calls } = this.#relay;
    const progressToken = calls.add(call);
    call.token = progressToken;
    try {
      const _meta = { ...metaOf(params), ...call.context.trace, progressToken };
      const result = await this.#sender.send(method, { ...params, _meta }, call);
      call.hasResult = true;
      return result;
    } finally {
      this.#relay.ended(call);
      calls.delete(progressToken);
      call.over?.abort(new ProtoError("cancelled", "The question was withdrawn."));
    }
  }
}
