// For the other @proto packages. These names may change in any release.
export { latestFirst } from "./call-log.js";
export { addSums, noSums, totalsPlan, totalsRows } from "./call-totals.js";
export { expiryOf, forever } from "./expiry.js";
export { withOneStart } from "./list-start.js";
export { cutPage, pageOf } from "./page.js";
export { Turns } from "./turns.js";
