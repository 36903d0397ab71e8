import { abortable, Backoff, type Context, type JsonObject, ProtoError } from "@proto/core";
import { RpcError } from "@proto/wire";
import { at, lists } from "../../wire.js";
import type { Watcher } from "../watchers.js";
import type { Negotiated } from "./handshake.js";

export interface SubscriptionsOptions {
  negotiated: Negotiated;
  request(method: string, params: JsonObject, context: Context): Promise<unknown>;
  /** Sends `subscriptions/listen`, which is answered only when the server ends it. */
  listen(notifications: JsonObject, signal: AbortSignal): Promise<unknown>;
  /** Those who watch a resource. */
  watchers(): Watcher[];
  /** Whether anything is to be reported at all. */
  isWanted(): boolean;
  /** The server reports again, after a time in which it did not. */
  resumed(): void;
}

const timeoutMs = 10_000;

/** Keeps what a server has been asked to report in step with who is watching. */
export class Subscriptions {
  readonly #options: SubscriptionsOptions;
  readonly #subscribed = new Map<string, { context: Context; done: Promise<unknown> }>();
  #listening?: { filter: string; stop: AbortController };
  #acknowledge?: () => void;
  #queue: Promise<unknown> = Promise.resolve();
  readonly #backoff = new Backoff({ firstMs: 250, maxMs: 30_000, ref: false });
  readonly #closing = new AbortController();
  #isRetrying = false;
  /** Nothing has been reported for a while, so changes may have been missed. */
  #hasGap = false;

  constructor(options: SubscriptionsOptions) {
    this.#options = options;
  }

  /** Resolves once the server is reporting on `uri`, or on the lists, and rejects if it will not. */
  async update(uri?: string): Promise<void> {
    const { watchers } = this.#options;
    if (!this.#options.negotiated.isModern) {
      this.#subscribe(watchers());
      if (uri !== undefined) await this.#subscribed.get(uri)?.done;
      return;
    }
    const updated = this.#queue.then(() => this.#listen(watchers()));
    this.#queue = updated.catch(() => {});
    await (uri === undefined ? this.#queue : updated);
  }

  acknowledged(): void {
    this.#acknowledge?.();
  }

  close(): void {
    this.#closing.abort();
    this.#stop();
  }

  #stop(): void {
    this.#listening?.stop.abort(new ProtoError("cancelled", "Nobody is watching."));
    this.#listening = undefined;
  }

  /** A legacy server reports on its lists unasked. */
  #subscribe(watchers: Watcher[]): void {
    const send = (method: string, uri: string, context: Context) => {
      const signal = AbortSignal.timeout(timeoutMs);
      const done = this.#options.request(method, { uri }, { ...context, signal });
      done.catch(() => {});
      return done;
    };
    for (const { uri, context } of watchers) {
      if (uri === undefined || this.#subscribed.has(uri)) continue;
      this.#subscribed.set(uri, { context, done: send("resources/subscribe", uri, context) });
    }
    const wanted = new Set(watchers.map(({ uri }) => uri));
    for (const [uri, { context }] of this.#subscribed) {
      if (wanted.has(uri)) continue;
      this.#subscribed.delete(uri);
      send("resources/unsubscribe", uri, context);
    }
  }

  /** A listen request cannot be changed, so it is replaced, and the two overlap. */
  async #listen(watchers: Watcher[]): Promise<void> {
    if (this.#closing.signal.aborted) return;
    const { negotiated, listen, isWanted, resumed } = this.#options;
    const uris = [...new Set(watchers.flatMap(({ uri }) => uri ?? []))].sort();
    const offered = lists.filter((list) => at(negotiated.capabilities, list, "listChanged"));
    if (!isWanted() || offered.length + uris.length === 0) return this.#stop();
    const notifications = {
      ...Object.fromEntries(offered.map((list) => [`${list}ListChanged`, true])),
      resourceSubscriptions: uris.length > 0 ? uris : undefined,
    };
    const filter = JSON.stringify(notifications);
    if (filter === this.#listening?.filter) return;

    const stop = new AbortController();
    const acknowledged = new Promise<void>((resolve) => (this.#acknowledge = resolve));
    const ended = listen(notifications, stop.signal).then(() => {
      throw new ProtoError("unavailable", "The server ended its subscription.");
    });
    try {
      await abortable(Promise.race([acknowledged, ended]), AbortSignal.timeout(timeoutMs));
    } catch (error) {
      stop.abort(error);
      if (!(error instanceof RpcError)) this.#tryAgain(error);
      throw error;
    }
    const since = performance.now();
    this.#stop();
    this.#listening = { filter, stop };
    ended.catch((error) => {
      if (stop.signal.aborted) return;
      this.#listening = undefined;
      if (performance.now() - since > timeoutMs) this.#backoff.reset();
      this.#tryAgain(error);
    });
    if (this.#closing.signal.aborted) return this.#stop();
    if (this.#hasGap) resumed();
    this.#hasGap = false;
  }

  #tryAgain(error: unknown): void {
    this.#hasGap = this.#listening === undefined;
    if (this.#isRetrying) return;
    this.#isRetrying = true;
    const again = () => {
      this.#isRetrying = false;
      return this.update();
    };
    this.#backoff.wait(ProtoError.from(error), this.#closing.signal).then(again, () => {});
  }
}
