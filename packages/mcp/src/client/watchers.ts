import type { Context, ToolsetChange } from "@proto/core";
import { lists } from "../wire.js";
import type { Scope } from "./isolation.js";

/** Someone who wants to hear of changes: to the resource at `uri`, or without one, to the lists. */
export interface Watcher {
  uri?: string;
  context: Context;
  listener(change: ToolsetChange): void;
  /** Its scope now. That changes when its requester asks for log lines. */
  scope(): Scope;
}

type Index = Map<string, Set<Watcher>>;

/** Who watches each scope. A requester without a connection watches the lists of its spare. */
export class Watchers {
  readonly #ofLists: Index = new Map();
  readonly #ofResources: Index = new Map();
  readonly #isOpen: (scope: Scope) => boolean;

  constructor(isOpen: (scope: Scope) => boolean) {
    this.#isOpen = isOpen;
  }

  /** `scopes` are all that it may come to have. Returns a way to remove it. */
  add(watcher: Watcher, scopes: Scope[]): () => void {
    const spares = watcher.uri === undefined ? scopes.flatMap(({ spare }) => spare ?? []) : [];
    const keys = new Set([...scopes, ...spares].map(({ key }) => key));
    const index = watcher.uri === undefined ? this.#ofLists : this.#ofResources;
    for (const key of keys) index.set(key, (index.get(key) ?? new Set()).add(watcher));
    return () => {
      for (const key of keys) {
        const watchers = index.get(key);
        if (watchers?.delete(watcher) && watchers.size === 0) index.delete(key);
      }
    };
  }

  *ofLists({ key }: Scope): Generator<Watcher> {
    for (const watcher of this.#ofLists.get(key) ?? []) {
      const scope = watcher.scope();
      if (scope.key === key || (scope.spare?.key === key && !this.#isOpen(scope))) yield watcher;
    }
  }

  *ofResources({ key }: Scope): Generator<Watcher> {
    for (const watcher of this.#ofResources.get(key) ?? []) {
      if (watcher.scope().key === key) yield watcher;
    }
  }

  /** One of those who watch this scope, and if there is any such, one who watches a resource. */
  any(scope: Scope): Watcher | undefined {
    const [ofResource] = this.ofResources(scope);
    return ofResource ?? this.ofLists(scope).next().value;
  }

  tell(scope: Scope, change: ToolsetChange): void {
    const watchers = change.type === "list" ? this.ofLists(scope) : this.ofResources(scope);
    for (const watcher of watchers) if (concerns(watcher, change)) watcher.listener(change);
  }

  /** Tells them that what they watch may have changed while nobody was reporting on it. */
  catchUp(scope: Scope): void {
    this.listsChanged(scope);
    for (const { uri = "", listener } of this.ofResources(scope))
      listener({ type: "resource", uri });
  }

  listsChanged(scope: Scope): void {
    for (const list of lists) this.tell(scope, { type: "list", list });
  }
}

function concerns({ uri = "" }: Watcher, change: ToolsetChange): boolean {
  if (change.type === "list") return true;
  // A server may report a part of what was subscribed to.
  return change.uri === uri || change.uri.startsWith(uri.endsWith("/") ? uri : `${uri}/`);
}
