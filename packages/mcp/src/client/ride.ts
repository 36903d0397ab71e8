import type { Subject } from "./tool-history.js";

/** A client without a session does not say that it has walked away from a question. */
const unansweredMs = 30_000;

/** A call on a lane. */
export interface Ride {
  subject: Subject;
  /** Since when it has been waiting for an answer, by `performance.now()`. */
  askedAt?: number;
}

/** Whether a call has waited so long for an answer that later ones no longer keep out of its way. */
export function isDormant(ride: Ride | undefined): boolean {
  return ride?.askedAt !== undefined && performance.now() - ride.askedAt >= unansweredMs;
}

export function isQuiet(ride: Ride | undefined): boolean {
  return ride?.subject.habit() === "quiet";
}
