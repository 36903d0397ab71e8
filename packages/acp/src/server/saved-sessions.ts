import { ProtoError, type Records } from "@proto/core";
import type { SessionInfo } from "../wire.js";
import type { Served } from "./backend.js";

export type SavedSession = {
  cwd: string;
  title?: string;
  updatedAt: string;
  /** An ACP backend's own id for it. */
  upstream?: string;
  /** It began at the backend, which alone has all its history. */
  isForeign?: boolean;
};

const pageSize = 100;

/** One caller's sessions with one agent, in the store. Their turns are tasks there. */
export class SavedSessions {
  readonly #records: Records;
  readonly #prefix: string;

  constructor({ tasks, caller, name }: Served) {
    this.#records = tasks.records("acp.sessions", caller.id);
    this.#prefix = JSON.stringify([caller.id, name]);
  }

  async get(id: string): Promise<SavedSession | undefined> {
    return (await this.#records.get(this.#prefix + id)) as SavedSession | undefined;
  }

  put(id: string, session: SavedSession): Promise<void> {
    return this.#records.put(this.#prefix + id, session);
  }

  delete(id: string): Promise<void> {
    return this.#records.delete(this.#prefix + id);
  }

  /** One page of these and of the backend's `others`, the latest first. */
  async page(others: SessionInfo[], { cwd, cursor }: { cwd?: string; cursor?: string }) {
    if (cursor !== undefined && !/^\d{15} /.test(cursor))
      throw new ProtoError("invalid_request", "That is not a cursor from this list.");
    const all = new Map(others.map((info) => [info.sessionId, info]));
    for (const [key, value] of await this.#records.list(this.#prefix)) {
      const { upstream = "", isForeign: _isForeign, ...own } = value as SavedSession;
      const sessionId = key.slice(this.#prefix.length);
      const theirs = all.get(upstream);
      all.delete(upstream);
      if (cwd !== undefined && own.cwd !== cwd) continue;
      all.set(sessionId, { ...theirs, ...own, title: theirs?.title ?? own.title, sessionId });
    }
    const rest = [...all.values()]
      .map((info) => ({ info, position: positionOf(info) }))
      .filter(({ position }) => cursor === undefined || position < cursor)
      .sort((a, b) => (a.position < b.position ? 1 : -1));
    const sessions = rest.slice(0, pageSize).map(({ info }) => info);
    return {
      sessions,
      nextCursor: rest.length > pageSize ? rest[pageSize - 1]?.position : undefined,
    };
  }
}

function positionOf({ updatedAt = "", sessionId }: SessionInfo): string {
  return `${`${Math.max(Date.parse(updatedAt) || 0, 0)}`.padStart(15, "0")} ${sessionId}`;
}
