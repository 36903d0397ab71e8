import { type Context, onAbort } from "@proto/core";
import type { Link } from "./connection/connection.js";
import { laneOf, type Seat } from "./isolation.js";
import { isDormant, isQuiet, type Ride } from "./ride.js";
import type { Subject } from "./tool-history.js";

const maxLanes = 64;
/** How long a call waits for the first lane while it is not known whether it could share that. */
const patienceMs = 2000;
/** Lanes are opened no faster than this, so that a burst of quick calls needs few. */
const tickMs = 50;

export interface Lease {
  seat: Seat;
  ride: Ride;
  release(): void;
}

interface Waiter {
  ride: Ride;
  since: number;
  admit(index: number): void;
}

interface Road {
  seat: Seat;
  /** The calls on each lane that has any. */
  lanes: Map<number, Set<Ride>>;
  waiting: Set<Waiter>;
  /** When the first lane was last seen starting. Its call had not begun to take any time by then. */
  startingAt: number;
  openedAt: number;
  timer?: NodeJS.Timeout;
}

/**
 * Places the calls of a client without a session. They go to its first link, where they find the
 * state that others left, unless a question there could then be that of either of two calls.
 */
export class Lanes {
  readonly #roads = new Map<string, Road>();
  readonly #linkOf: (seat: Seat) => Link | undefined;

  constructor(linkOf: (seat: Seat) => Link | undefined) {
    this.#linkOf = linkOf;
  }

  async take(seat: Seat, subject: Subject, context: Context): Promise<Lease> {
    context.signal.throwIfAborted();
    const road = this.#roads.get(seat.key) ?? newRoad(seat);
    this.#roads.set(seat.key, road);
    const ride = { subject };
    const index =
      this.#board(road, ride, performance.now()) ?? (await this.#wait(road, ride, context));
    return { seat: laneOf(seat, index), ride, release: () => this.#release(road, index, ride) };
  }

  /** Puts a call on a lane, unless it has to wait. */
  #board(road: Road, ride: Ride, since: number): number | undefined {
    const index = this.#choose(road, ride, since);
    if (index !== undefined) road.lanes.set(index, (road.lanes.get(index) ?? new Set()).add(ride));
    return index;
  }

  #choose(road: Road, ride: Ride, since: number): number | undefined {
    const first = road.lanes.get(0);
    if (canJoin(first, ride)) return this.#isSettled(road.seat, ride) ? 0 : undefined;
    const now = performance.now();
    if (!this.#linkOf(road.seat)?.isReady) road.startingAt = now;
    const asks = (one: Ride) => !isDormant(one) && one.subject.habit() === "asks";
    const isOverdue = now - Math.max(since, road.startingAt) >= patienceMs;
    return isOverdue || [ride, ...(first ?? [])].some(asks) ? this.#another(road, ride) : undefined;
  }

  #another(road: Road, ride: Ride): number | undefined {
    let unopened: number | undefined;
    for (let index = 1; index < maxLanes; index++) {
      const seat = laneOf(road.seat, index);
      if (!canJoin(road.lanes.get(index), ride) || !this.#isSettled(seat, ride)) continue;
      if (this.#linkOf(seat) || road.lanes.has(index)) return index;
      unopened ??= index;
    }
    const now = performance.now();
    if (now - Math.max(road.openedAt, road.startingAt) < tickMs) return undefined;
    road.openedAt = now;
    return unopened;
  }

  /** A call that may ask keeps clear of the last words of one that was just cancelled. */
  #isSettled(seat: Seat, ride: Ride): boolean {
    return isQuiet(ride) || !this.#linkOf(seat)?.hasFreshStray;
  }

  #wait(road: Road, ride: Ride, { signal, queued }: Context): Promise<number> {
    const dequeue = queued?.();
    road.timer ??= setInterval(() => this.#admit(road), tickMs);
    return new Promise((resolve, reject) => {
      const leave = () => {
        dequeue?.();
        road.waiting.delete(waiter);
        this.#tidy(road);
      };
      const admit = (index: number) => {
        stopListening();
        leave();
        resolve(index);
      };
      const waiter = { ride, since: performance.now(), admit };
      road.waiting.add(waiter);
      const stopListening = onAbort(signal, () => {
        leave();
        reject(signal.reason);
      });
    });
  }

  #admit(road: Road): void {
    // If a call has to wait, so have the later ones of the same tool.
    const held = new Set<string>();
    for (const { ride, since, admit } of road.waiting) {
      const index = held.has(ride.subject.key) ? undefined : this.#board(road, ride, since);
      if (index === undefined) held.add(ride.subject.key);
      else admit(index);
    }
  }

  #release(road: Road, index: number, ride: Ride): void {
    const lane = road.lanes.get(index);
    if (lane?.delete(ride) && lane.size === 0) road.lanes.delete(index);
    this.#admit(road);
    this.#tidy(road);
  }

  #tidy(road: Road): void {
    if (road.waiting.size > 0) return;
    clearInterval(road.timer);
    road.timer = undefined;
    if (road.lanes.size === 0) this.#roads.delete(road.seat.key);
  }
}

function newRoad(seat: Seat): Road {
  return { seat, lanes: new Map(), waiting: new Set(), startingAt: 0, openedAt: 0 };
}

function canJoin(lane: Set<Ride> | undefined, ride: Ride): boolean {
  for (const other of lane ?? []) {
    if (!isDormant(other) && !(isQuiet(other) && isQuiet(ride))) return false;
  }
  return true;
}
