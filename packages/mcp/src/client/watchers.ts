import type { ToolsetChange } from "@proto/core";
import { lists } from "../wire.js";
import type { Watcher } from "./connection/subscriptions.js";
import type { Seat } from "./isolation.js";

export interface SeatedWatcher extends Watcher {
  /** Its seat now. It changes when its party asks for log lines. */
  seat(): Seat;
}

type Index = Map<string, Set<SeatedWatcher>>;

/** Who watches each of a backend's links. The lists are watched where they come from. */
export class Watchers {
  readonly #ofLists: Index = new Map();
  readonly #ofResources: Index = new Map();
  readonly #hasLink: (seat: Seat) => boolean;

  constructor(hasLink: (seat: Seat) => boolean) {
    this.#hasLink = hasLink;
  }

  /** `seats` are all that it may come to have. Returns a way to remove it. */
  add(watcher: SeatedWatcher, seats: Seat[]): () => void {
    const spares = watcher.uri === undefined ? seats.flatMap(({ spare }) => spare ?? []) : [];
    const keys = new Set([...seats, ...spares].map(({ key }) => key));
    const index = watcher.uri === undefined ? this.#ofLists : this.#ofResources;
    for (const key of keys) index.set(key, (index.get(key) ?? new Set()).add(watcher));
    return () => {
      for (const key of keys) {
        const watchers = index.get(key);
        if (watchers?.delete(watcher) && watchers.size === 0) index.delete(key);
      }
    };
  }

  *ofLists({ key }: Seat): Generator<Watcher> {
    for (const watcher of this.#ofLists.get(key) ?? []) {
      const seat = watcher.seat();
      if (seat.key === key || (seat.spare?.key === key && !this.#hasLink(seat))) yield watcher;
    }
  }

  *ofResources({ key }: Seat): Generator<Watcher> {
    for (const watcher of this.#ofResources.get(key) ?? []) {
      if (watcher.seat().key === key) yield watcher;
    }
  }

  /** One of those who watch this seat's link, and if there is any such, one who watches a resource. */
  any(seat: Seat): Watcher | undefined {
    const [ofResource] = this.ofResources(seat);
    return ofResource ?? this.ofLists(seat).next().value;
  }

  tell(seat: Seat, change: ToolsetChange): void {
    const watchers = change.type === "list" ? this.ofLists(seat) : this.ofResources(seat);
    for (const watcher of watchers) if (concerns(watcher, change)) watcher.listener(change);
  }

  /** Tells them that what they watch may have changed while nobody was reporting on it. */
  catchUp(seat: Seat): void {
    this.listsChanged(seat);
    for (const { uri = "", listener } of this.ofResources(seat))
      listener({ type: "resource", uri });
  }

  listsChanged(seat: Seat): void {
    for (const list of lists) this.tell(seat, { type: "list", list });
  }
}

function concerns({ uri = "" }: Watcher, change: ToolsetChange): boolean {
  if (change.type === "list") return true;
  // A server may report a part of what was subscribed to.
  return change.uri === uri || change.uri.startsWith(uri.endsWith("/") ? uri : `${uri}/`);
}
