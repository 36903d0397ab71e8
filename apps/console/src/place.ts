// The page's own address is in the fragment, as in `#/tasks?agent=editor`.

export type Query = Record<string, string | undefined>;

/** Joins path segments, each of which stays one whatever it holds. */
export const path = (...segments: string[]) => `/${segments.map(encodeURIComponent).join("/")}`;

export const href = (...segments: string[]) => `#${path(...segments)}`;

/** Adds the fields that have a value to a route of the API, or to an `href`. */
export function withQuery(base: string, fields: Record<string, string | number | undefined>) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(fields))
    if (value !== undefined && value !== "") query.set(name, `${value}`);
  return query.size > 0 ? `${base}?${query}` : base;
}

/** The page on which to enter a key, which then leads back here. */
export const signInHref = () => withQuery(href("key"), { back: location.hash.slice(1) });

const hashPath = () => location.hash.replace(/\?.*/, "");

export function segments(): string[] {
  try {
    return hashPath().split("/").slice(1).map(decodeURIComponent);
  } catch {
    return [];
  }
}

const query = (): Query =>
  Object.fromEntries(new URLSearchParams(location.hash.slice(hashPath().length)));

/** Sets some fields, and removes those that are given no value. With `replace`, Back skips the step. */
function setQuery(changes: Query, { replace = false } = {}): void {
  const next = withQuery(hashPath() || "#/", { ...query(), ...changes });
  if (next === location.hash) return;
  history[replace ? "replaceState" : "pushState"](null, "", next);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** The filters and selections of a view. The whole page is rendered again when they change. */
export const useQuery = (): [Query, typeof setQuery] => [query(), setQuery];
