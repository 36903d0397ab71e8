import {
  abortable,
  type Context,
  type JsonObject,
  type Logger,
  Meter,
  onAbort,
  type Resource,
  type ResourceTemplate,
  type Tool,
  type ToolsetChange,
  type ToolsetDescription,
} from "@proto/core";
import { durationMs } from "@proto/wire";
import type { Settings } from "../config.js";
import { hasCode } from "../errors.js";
import { fromWirePrompt, fromWireResource, fromWireTemplate } from "../from-wire.js";
import { at, interactiveMethods } from "../wire.js";
import { mcpPeer } from "./connection/answer.js";
import type { Link } from "./connection/connection.js";
import type { List } from "./connection/pages.js";
import { canBeAsked, type Seat, Seating } from "./isolation.js";
import { type Look, Looks } from "./lists/reader.js";
import { Links } from "./pool.js";
import type { Ride } from "./ride.js";
import { Lanes } from "./scheduler.js";
import { Habits } from "./tool-history.js";
import type { Dialer } from "./transport/dial.js";
import { wasTurnedAway } from "./transport/http.js";

function listing<Item>(list: Look<Item[]>["list"], which: List<Item>): Look<Item[]> {
  return { method: which.method, list, read: (link, context) => link.list(which, context) };
}

export const looks = {
  description: {
    method: "description",
    read: async (link) => (await link.ready).server,
  } satisfies Look<ToolsetDescription>,
  tools: {
    method: "tools/list",
    list: "tools",
    read: (link, context) => link.listTools(context),
  } satisfies Look<Tool[]>,
  resources: listing<Resource>("resources", {
    method: "resources/list",
    key: "resources",
    read: fromWireResource,
  }),
  templates: listing<ResourceTemplate>("resources", {
    method: "resources/templates/list",
    key: "resourceTemplates",
    read: fromWireTemplate,
  }),
  prompts: listing("prompts", { method: "prompts/list", key: "prompts", read: fromWirePrompt }),
};

const now = AbortSignal.abort();

/** One MCP backend with all its links. It takes each request to the right one. */
export class McpBackend {
  readonly links: Links;
  readonly meter = new Meter();
  readonly #spawns: boolean;
  readonly #seating: Seating;
  readonly #lanes = new Lanes((seat) => this.links.peek(seat));
  readonly #habits = new Habits();
  readonly #looks: Looks;

  constructor(settings: Settings, dialer: Dialer, name: string, logger: Logger) {
    const { spawns } = dialer;
    const links = new Links({
      name,
      dialer,
      logger,
      idleMs: durationMs(settings.idleTimeout ?? "30m"),
      outdated: (seat, change) => this.#looks.outdated(seat, change),
    });
    this.links = links;
    this.#spawns = spawns;
    this.#seating = new Seating(settings, spawns, () => links.isModern === true);
    this.#looks = new Looks({
      name,
      links,
      spawns,
      all: Object.values(looks),
      use: (seat, context, work) => this.#use(seat, context, work),
    });
  }

  describe(context: Context): Promise<ToolsetDescription> {
    const source = this.links.sourceOf(this.#seating.of(context));
    return this.#looks.read(looks.description, source, context);
  }

  list<Item>(look: Look<Item[]>, context: Context): Promise<Item[]> {
    return this.meter.call(async () => {
      const seat = this.#seating.of(context);
      // A server's resources may be those under its client's roots, which a spare one does not have.
      const isRooted = look.list === "resources" && seat.session && seat.capabilities.roots;
      const isOwn =
        isRooted && at((await this.describe(context)).native?.mcp, "capabilities", "resources");
      const source = isOwn ? seat : this.links.sourceOf(seat);
      return [...(await this.#looks.read(look, source, context))];
    });
  }

  request(method: string, params: JsonObject, context: Context): Promise<JsonObject> {
    const send = (seat: Seat, ride?: Ride) =>
      this.#use(seat, context, (link) => link.request(method, params, context, ride));
    return this.meter.call(async () => {
      if (!interactiveMethods.has(method)) return send(this.#seating.take(context));
      const own = await this.#seatForCall(context);
      const isLeased = own.use === "lane" && canBeAsked(own.capabilities) && !this.links.isModern;
      const lease = isLeased
        ? await this.#lanes.take(own, this.#habits.of(own, method, params), context)
        : undefined;
      const seat = lease?.seat ?? own;
      try {
        const result = await send(seat, lease?.ride);
        // A call that failed may not have come as far as its question.
        if (!result.isError) lease?.ride.subject.seen("quiet");
        this.links.recovered(seat);
        return result;
      } finally {
        if (method === "tools/call") this.#looks.called(seat);
        this.links.left(seat);
        lease?.release();
      }
    });
  }

  async watch(
    uri: string | undefined,
    listener: (change: ToolsetChange) => void,
    context: Context,
  ): Promise<void> {
    const { links } = this;
    const { seats, current: seat } = this.#seating.allOf(context);
    const source = () => (uri === undefined ? links.sourceOf(seat()) : seat());
    const remove = links.watchers.add({ uri, listener, context, seat }, seats);
    const leave = () => {
      remove();
      links.peek(source())?.rewatch();
    };
    const release = onAbort(context.signal, leave);
    try {
      if (uri === undefined) {
        // The lists of a child cannot change before it is started.
        if (this.#spawns && !links.peek(source())) return;
        await this.describe({ ...context, deadline: now });
      }
      await (await links.for(source(), context)).watch(uri);
    } catch (error) {
      // The lists are still watched: they change when the server comes back.
      if (uri === undefined) return;
      release();
      leave();
      throw error;
    }
  }

  async close(): Promise<void> {
    await this.links.close();
    this.#looks.close();
  }

  async #seatForCall(context: Context): Promise<Seat> {
    const seat = this.#seating.take(context);
    const lacksRoots = seat.capabilities.roots !== undefined && !seat.session;
    if (!lacksRoots && seat.use !== "conversation" && seat.use !== "lane") return seat;
    // These are seated by the server's revision.
    if (this.links.isModern === undefined) {
      const source = this.links.sourceOf(seat);
      await this.#use(source, context, (link) => abortable(link.ready, context.signal));
    }
    // A legacy server asks for roots once, and keeps them. A client without a session is therefore
    // asked for its roots at each call, which then goes to the server that has those.
    const asksRoots = lacksRoots && !this.links.isModern;
    const roots = asksRoots ? await mcpPeer(context)?.request("roots/list", {}) : undefined;
    return this.#seating.take(context, roots);
  }

  async #use<T>(seat: Seat, context: Context, work: (link: Link) => Promise<T>): Promise<T> {
    for (let isRepeat = false; ; isRepeat = true) {
      try {
        const link = this.links.for(seat, context);
        // At once if it can be, so that nobody adopts a spare link in between.
        const result = await work(link instanceof Promise ? await link : link);
        this.links.note("connected");
        return result;
      } catch (error) {
        if (!hasCode(error, "unavailable")) throw error;
        // The server has forgotten our session, and did not read the request.
        if (!isRepeat && wasTurnedAway(error)) continue;
        this.links.note("failed");
        throw error;
      }
    }
  }
}
