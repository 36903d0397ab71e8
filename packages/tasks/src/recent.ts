import type { RecentEvents } from "@proto/core";
import type { TaskStore } from "./store.js";

/** Each event that is counted back costs a query, so a greater count is left to the reader. */
const maxCounted = 100;
const firstStep = 1024;

type Log = { store: TaskStore; id: string; upTo: number };

/** The number of the last event that `recent` leaves out, or 0 for none. No event is read. */
export async function lastLeftOut(log: Log, recent: RecentEvents): Promise<number> {
  const { types, count = Number.POSITIVE_INFINITY, bytes } = recent;
  const latest = (upTo: number) => log.store.latest(log.id, { upTo, types });
  let after = 0;
  if (count <= maxCounted) {
    after = log.upTo;
    for (let found = 0; found < count && after > 0; found++)
      after = Math.max((await latest(after)) - 1, 0);
  }
  if (bytes !== undefined) after = await fitting(log, types, bytes, after);
  return after > 0 ? latest(after) : 0;
}

/** Goes back from the end in steps that double until one is too much, and then halve. */
async function fitting(log: Log, types: RecentEvents["types"], bytes: number, floor: number) {
  let { upTo } = log;
  let room = bytes;
  let step = firstStep;
  let growth = 2;
  while (upTo > floor && step > 0) {
    const after = Math.max(upTo - step, floor);
    const size = await log.store.measure(log.id, { after, upTo, types });
    if (size <= room) {
      upTo = after;
      room -= size;
      step *= growth;
    } else {
      step = Math.floor((upTo - after) / 2);
      growth = 1;
    }
  }
  return upTo;
}
