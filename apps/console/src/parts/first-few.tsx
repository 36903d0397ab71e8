import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

/** The start of a list that may be long, and a button for more of it. */
export function useFirstFew<Item>(items: Item[], count: number): [Item[], ComponentChildren] {
  const [limit, setLimit] = useState(count);
  const left = items.length - limit;
  const more = left > 0 && (
    <button type="button" class="small more" onClick={() => setLimit(limit * 5)}>
      Show more <small>{left.toLocaleString()} left</small>
    </button>
  );
  return [items.slice(0, limit), more];
}
