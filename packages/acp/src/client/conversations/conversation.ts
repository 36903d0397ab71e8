import { type Context, type JsonObject, type Release, stringifyJson } from "@proto/core";
import { Shares } from "@proto/core/internal";
import * as z from "zod";
import type { Choice } from "../modes/modes.js";
import type { Session } from "../session/session.js";

const storedState = z
  .object({
    sessionId: z.string(),
    chosen: z.array(
      z.object({ configId: z.string().optional(), value: z.union([z.string(), z.boolean()]) }),
    ),
  })
  .partial()
  .catch({});

/** What is known of one conversation in this process, and the queue of its work. */
export class Conversation {
  readonly id: string;
  /** Outlasts `session`, so that a closed session can be reopened. */
  sessionId?: string;
  /** The process that `session` is in. */
  key?: string;
  /** The agent has been prompted in it, here or elsewhere, so there is something to lose. */
  hasHistory = false;
  /** What has been lost, until a turn has said so. */
  lost = new Set<"history" | "workspace">();
  #session?: Session;
  #chosen: Choice[] = [];
  /** The choices as they were last stored, or read from the store. */
  #saved: Choice[] = [];
  readonly #lock = new Shares(1);

  constructor(id: string) {
    this.id = id;
  }

  /** The session that is open, in a process that is running. */
  get session(): Session | undefined {
    return this.#session?.agent.state === "failed" ? undefined : this.#session;
  }

  set session(session: Session) {
    this.#session = session;
    this.sessionId = session.id;
  }

  /** A call is running or waiting. */
  get isBusy(): boolean {
    return this.#lock.used > 0;
  }

  get chosen(): Choice[] {
    return this.#session?.modes.chosen ?? this.#chosen;
  }

  /** Reads the state that an earlier process stored, unless a session is known here already. */
  restore({ conversation }: Context): void {
    const { sessionId, chosen = [] } = storedState.parse(conversation?.state);
    if (sessionId !== undefined && this.sessionId === undefined) this.#adopt(sessionId, chosen);
  }

  /**
   * After a turn in another process, the session that is open here lacks that turn. So it is closed,
   * and what was stored takes its place. Call this between `enter` and leaving.
   */
  async catchUp({ conversation }: Context): Promise<void> {
    if (!conversation?.hasMoved) return;
    const { sessionId, chosen = [] } = storedState.parse(conversation.state);
    if (sessionId === undefined) return;
    await this.suspend();
    // What an editor has chosen here since the last turn is in no store yet.
    const fresh = this.#chosen.filter(
      ({ configId, value }) =>
        !this.#saved.some((saved) => saved.configId === configId && saved.value === value),
    );
    const kept = chosen.filter(({ configId }) => !fresh.some((one) => one.configId === configId));
    this.#adopt(sessionId, chosen);
    this.#chosen = [...kept, ...fresh];
  }

  /** What to store, if that has changed. The caller is to store it. */
  takeUnsaved({ conversation }: Context): JsonObject | undefined {
    const { sessionId, chosen } = this;
    this.#saved = chosen;
    const state = { sessionId, chosen: chosen.length > 0 ? chosen : undefined };
    return stringifyJson(state) === stringifyJson(conversation?.state ?? {}) ? undefined : state;
  }

  /** Waits for the calls before this one. Call the result when this one is over. */
  enter(signal?: AbortSignal): Promise<Release> {
    return this.#lock.take({ caller: "" }, 1, signal);
  }

  /** Closes its session, which can be reopened if the agent allows. Never rejects. */
  async suspend(): Promise<void> {
    const { session, chosen } = this;
    this.#chosen = chosen;
    this.#session = undefined;
    await session?.agent.closeSession(session);
  }

  #adopt(sessionId: string, chosen: Choice[]): void {
    this.sessionId = sessionId;
    this.#chosen = chosen;
    this.#saved = chosen;
    this.hasHistory = true;
  }
}
