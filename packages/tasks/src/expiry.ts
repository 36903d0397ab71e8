import type { StoredTask } from "./store.js";

/** The expiry of what is kept for ever. */
export const forever = Number.MAX_SAFE_INTEGER;

/** When a task may be deleted, once it has no owner. A task of the first store format does not say. */
export function expiryOf({ retention, updatedAt }: StoredTask): number | undefined {
  return retention && Math.min(Math.max(updatedAt + retention.ms, retention.notBefore), forever);
}
