import { recent } from "./recent.js";

/** What a dialect remembers of each session, from its opening to its close. */
export class SessionTable<Session extends object> {
  readonly #create: (id: string) => Session;
  readonly #open = new Map<string, Session>();
  /** Updates also come for subagents, and for a session whose opening is not answered yet. */
  readonly #others = recent<Session>();

  constructor(create: (id: string) => Session) {
    this.#create = create;
  }

  get(id: string): Session {
    const known = this.#open.get(id) ?? this.#others.get(id);
    if (known) return known;
    const session = this.#create(id);
    this.#others.set(id, session);
    return session;
  }

  open(id: string): Session {
    const session = this.get(id);
    this.#others.delete(id);
    this.#open.set(id, session);
    return session;
  }

  /** Forgets a session, and gives what was known of it. */
  take(id: string): Session | undefined {
    const session = this.#open.get(id) ?? this.#others.get(id);
    this.#open.delete(id);
    this.#others.delete(id);
    return session;
  }

  all(): Session[] {
    return [...this.#open.values(), ...this.#others.values()];
  }
}
