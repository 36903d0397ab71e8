import type { Registry, Tasks } from "@proto/core";

const pollMs = 10_000;

/** Whether an adapter has work in the store that needs no request, such as webhooks to call. */
export async function hasPending(tasks: Tasks, adapter: string): Promise<boolean> {
  return (await tasks.records(`${adapter}/pending`).list()).length > 0;
}

/**
 * Loads each adapter that comes to have such work, as the node that is doing it may die, and no
 * request may ever load it here. Returns a function that stops this.
 */
export function watchPending(
  tasks: Tasks,
  registry: Registry,
  mounts: { has(name: string): boolean; load(name: string): Promise<unknown> },
): () => void {
  const loadIfPending = async (name: string) => {
    if (await hasPending(tasks, name)) await mounts.load(name);
  };
  const timer = setInterval(() => {
    for (const { name, state } of registry.list()) {
      // The engine reports a store that is down, and the next poll makes up for this one.
      if (state !== "off" && !mounts.has(name)) loadIfPending(name).catch(() => {});
    }
  }, pollMs).unref();
  return () => clearInterval(timer);
}
