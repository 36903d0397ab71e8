import { toPicodollars } from "../records/units.js";

const nearlySpent = 0.8;

export type Level = "within" | "nearly_spent" | "spent";

/** How much of a budget of `usd` dollars has gone. What is enforced and what is shown both go by this. */
export function levelOf(picodollars: number, usd: number): Level {
  const limit = toPicodollars(usd);
  if (picodollars >= limit) return "spent";
  return picodollars >= limit * nearlySpent ? "nearly_spent" : "within";
}
