const name = `proto-key:${location.pathname}`;

/** The key lasts as long as the tab. No cookie holds it, so no other page can have it sent. */
export const key = {
  get: () => sessionStorage.getItem(name) ?? undefined,
  set: (value: string) => sessionStorage.setItem(name, value),
  forget: () => sessionStorage.removeItem(name),
};
