import type { Release } from "./shares.js";

/** Gives a function by which to become a user of something, until what that returns is called. */
export function countUsers(on: { first?(): void; last(): void }): () => Release {
  let users = 0;
  return () => {
    let isUsing = true;
    if (users++ === 0) on.first?.();
    return () => {
      if (!isUsing) return;
      isUsing = false;
      if (--users === 0) on.last();
    };
  };
}
