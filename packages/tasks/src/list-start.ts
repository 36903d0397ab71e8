import type { StoreQuery } from "./store.js";

/**
 * The same query, with only the stricter of its cursor and the time at which its list starts. Given
 * both, a database may begin at the other one, and read past all the pages before.
 */
export function withOneStart(query: StoreQuery): StoreQuery {
  const { after, order, updatedSince, updatedBefore } = query;
  if (!after) return query;
  if (order === "oldest" && updatedSince !== undefined)
    return after.updatedAt >= updatedSince
      ? { ...query, updatedSince: undefined }
      : { ...query, after: undefined };
  if (order !== "oldest" && updatedBefore !== undefined)
    return after.updatedAt < updatedBefore
      ? { ...query, updatedBefore: undefined }
      : { ...query, after: undefined };
  return query;
}
