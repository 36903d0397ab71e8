// For the other @proto packages. These names may change in any release.
export { expiryOf } from "./expiry.js";
export { cutPage, pageOf } from "./page.js";
