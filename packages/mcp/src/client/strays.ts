/** How long a call is taken to run on after it was cancelled, if its server does not say that it has ended. */
const runsOnMs = 2 * 60 * 1000;
/** How long its server is given to say that, before a call that may ask follows it. */
const freshMs = 2000;
export const maxStrays = 1000;

/** A call that was cancelled before its reply. */
export interface Stray {
  isOver: true;
  /** By `performance.now()`. */
  leftAt: number;
  /** Whether its tool is not known to be quiet. */
  mayAsk: boolean;
}

export function mayStillRun({ leftAt }: { leftAt?: number }): boolean {
  return leftAt !== undefined && performance.now() - leftAt < runsOnMs;
}

/** The cancelled calls that a server may still be running, by their progress tokens. */
export class Strays {
  readonly #strays = new Map<number, Stray>();

  /** Whether a question could be that of one of them. */
  get mayAsk(): boolean {
    return this.all().some(({ mayAsk }) => mayAsk);
  }

  /** Whether one that may ask was cancelled only just now. */
  get hasFresh(): boolean {
    return this.all().some(({ mayAsk, leftAt }) => mayAsk && performance.now() - leftAt < freshMs);
  }

  add(token: number, stray: Stray): void {
    this.#strays.set(token, stray);
    const [oldest = token] = this.#strays.keys();
    if (this.#strays.size > maxStrays) this.#strays.delete(oldest);
  }

  delete(token: number): void {
    this.#strays.delete(token);
  }

  all(): Stray[] {
    for (const [token, stray] of this.#strays) if (!mayStillRun(stray)) this.#strays.delete(token);
    return [...this.#strays.values()];
  }
}
