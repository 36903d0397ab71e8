// For the other @proto packages. These names may change in any release.
export { defaultPolicy } from "./delivery.js";
