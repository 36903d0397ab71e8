const stepMs = 10_000;
const steps = 60;

/** The calls that ended in one stretch of time. */
export interface Step {
  at: number;
  calls: number;
  errors: number;
  totalMs: number;
}

/** One backend's last ten minutes, for a person to look at. */
export class History {
  active = 0;
  readonly #steps: Step[] = [];

  add(ms: number, hasFailed: boolean): void {
    const at = startOf(Date.now());
    const index = (at / stepMs) % steps;
    const step = this.#steps[index]?.at === at ? this.#steps[index] : empty(at);
    this.#steps[index] = step;
    step.calls++;
    step.errors += Number(hasFailed);
    step.totalMs += ms;
  }

  /** The oldest first, with the empty ones. */
  series(): Step[] {
    const first = startOf(Date.now()) - (steps - 1) * stepMs;
    return Array.from({ length: steps }, (_, offset) => {
      const at = first + offset * stepMs;
      const step = this.#steps[(at / stepMs) % steps];
      return step?.at === at ? step : empty(at);
    });
  }
}

const startOf = (time: number) => time - (time % stepMs);
const empty = (at: number): Step => ({ at, calls: 0, errors: 0, totalMs: 0 });
