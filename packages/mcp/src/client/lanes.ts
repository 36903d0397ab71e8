import { type Context, onAbort } from "@proto/core";
import { laneOf, type Seat } from "./seats.js";

const maxLanes = 64;
/** A call waits at least this long for a lane that is open, before another is opened for it. */
const tickMs = 50;

export interface Lease {
  seat: Seat;
  release(): void;
}

interface Road {
  seat: Seat;
  taken: Set<number>;
  waiting: Set<(index: number) => void>;
  timer?: NodeJS.Timeout;
}

/**
 * Gives each call of a client without a session a link on which it is the only one, so that a
 * question there is its own. Calls that follow each other all get the first, and so find the state
 * that the one before left.
 */
export class Lanes {
  readonly #roads = new Map<string, Road>();
  readonly #isReady: (seat: Seat) => boolean;

  constructor(isReady: (seat: Seat) => boolean) {
    this.#isReady = isReady;
  }

  async take(seat: Seat, context: Context): Promise<Lease> {
    context.signal.throwIfAborted();
    const road: Road = this.#roads.get(seat.key) ?? { seat, taken: new Set(), waiting: new Set() };
    this.#roads.set(seat.key, road);
    const open = this.#free(road, (index) => index === 0 || this.#isReady(laneOf(seat, index)));
    if (open !== undefined) road.taken.add(open);
    const index = open ?? (await this.#wait(road, context));
    return { seat: laneOf(seat, index), release: () => this.#release(road, index) };
  }

  #free({ taken }: Road, isFit: (index: number) => boolean = () => true): number | undefined {
    for (let index = 0; index < maxLanes; index++) {
      if (!taken.has(index) && isFit(index)) return index;
    }
    return undefined;
  }

  #wait(road: Road, { signal, queued }: Context): Promise<number> {
    const dequeue = queued?.();
    let hasWaited = false;
    // While the first lane is starting, its call has not begun to take any time.
    road.timer ??= setInterval(() => {
      const index = hasWaited ? this.#free(road) : undefined;
      hasWaited = this.#isReady(road.seat);
      if (index !== undefined) this.#admit(road, index);
    }, tickMs);
    return new Promise((resolve, reject) => {
      const leave = () => {
        dequeue?.();
        road.waiting.delete(admit);
        if (road.waiting.size > 0) return;
        clearInterval(road.timer);
        road.timer = undefined;
      };
      const admit = (index: number) => {
        stopListening();
        leave();
        resolve(index);
      };
      road.waiting.add(admit);
      const stopListening = onAbort(signal, () => {
        leave();
        reject(signal.reason);
      });
    });
  }

  #admit({ taken, waiting }: Road, index: number): void {
    const [first] = waiting;
    if (!first) return;
    taken.add(index);
    first(index);
  }

  #release(road: Road, index: number): void {
    road.taken.delete(index);
    this.#admit(road, index);
    if (road.taken.size === 0) this.#roads.delete(road.seat.key);
  }
}
