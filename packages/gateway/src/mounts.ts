import {
  type HttpRequest,
  type HttpResponse,
  type HttpService,
  type Listener,
  ProtoError,
  type Registry,
  type ServeOptions,
} from "@proto/core";
import { shiftPath } from "@proto/wire/internal";

/** A part of the gateway's HTTP. Unlike an adapter's service, it may reject. */
export type Service = Required<Omit<HttpService, "start">>;

/** Hands each request to the adapter whose path it is, loading that on first use. */
export class Mounts implements HttpService {
  readonly #registry: Registry;
  readonly #optionsFor: (protocol: string) => ServeOptions;
  readonly #services = new Map<string, Promise<HttpService>>();
  readonly #listeners = new Map<string, Promise<Listener>>();
  readonly #unsubscribe: () => void;
  #paths?: { name: string; path: string; header?: string }[];
  #isClosed = false;

  constructor(registry: Registry, optionsFor: (protocol: string) => ServeOptions) {
    this.#registry = registry;
    this.#optionsFor = optionsFor;
    this.#unsubscribe = registry.subscribe((event) => {
      if (event.type !== "state") this.#paths = undefined;
      const isGone = event.type === "state" ? event.from === "active" : event.type === "unregister";
      if (isGone) void this.#unmount(event.name);
    });
  }

  owns(path: string): boolean {
    return this.#ownerOf(path, () => "") !== undefined;
  }

  async handle(request: HttpRequest): Promise<HttpResponse> {
    const [, rest] = shiftPath(request);
    const name = this.#ownerOf(request.path, request.header);
    if (name === undefined) throw new ProtoError("not_found", "Nothing is served at this path.");
    const service = await this.load(name);
    return this.#registry.meter(name).call(() => service.handle(rest));
  }

  has(name: string): boolean {
    return this.#services.has(name);
  }

  load(name: string): Promise<HttpService> {
    if (this.#isClosed) throw new ProtoError("shutdown", "The gateway is shutting down.");
    return this.#services.get(name) ?? this.#mount(name);
  }

  /** Starts an adapter's service, and if it `listens`, its listener. Gives their addresses. */
  async startOne(
    name: string,
    checkHost: (host: string) => void,
    listens: boolean,
  ): Promise<string[]> {
    const { serve } = await this.#registry.get(name);
    if (this.#isClosed) return [];
    if (listens && serve?.listen && !this.#listeners.has(name))
      this.#listeners.set(name, serve.listen(this.#optionsFor(name), checkHost));
    const { addresses = [] } = (await this.#listeners.get(name)) ?? {};
    const service = serve?.http && (await this.load(name));
    return [...addresses, ...((await service?.start?.(checkHost)) ?? [])];
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#unsubscribe();
    const names = new Set([...this.#services.keys(), ...this.#listeners.keys()]);
    await Promise.all([...names].map((name) => this.#unmount(name)));
  }

  #ownerOf(path: string, header: HttpRequest["header"]): string | undefined {
    this.#paths ??= this.#registry
      .placements()
      .flatMap(({ name, paths = [{ path: `/${name}` }] }) => paths.map((one) => ({ ...one, name })))
      .sort((a, b) => +!a.header - +!b.header || b.path.length - a.path.length);
    return this.#paths.find(
      (one) =>
        path.startsWith(one.path) &&
        (path[one.path.length] ?? "/") === "/" &&
        (!one.header || header(one.header) !== undefined),
    )?.name;
  }

  #mount(name: string): Promise<HttpService> {
    if (this.#registry.state(name) === "off") {
      throw new ProtoError("not_found", `The ${name} adapter is switched off in this gateway.`);
    }
    const service = this.#registry.get(name).then((adapter) => {
      if (!adapter.serve?.http)
        throw new ProtoError("not_found", `${name} is not served over HTTP.`);
      return adapter.serve.http(this.#optionsFor(name));
    });
    this.#services.set(name, service);
    service.catch(() => this.#services.delete(name));
    return service;
  }

  async #unmount(name: string): Promise<void> {
    const running = [this.#services.get(name), this.#listeners.get(name)];
    this.#services.delete(name);
    this.#listeners.delete(name);
    await Promise.all(
      running.map((one) =>
        one?.then(
          (started) => started.close(),
          () => {},
        ),
      ),
    );
  }
}
