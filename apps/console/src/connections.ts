import { sleep } from "@proto/core";

/** Over HTTP/1.1, a browser has six connections to a host for all its tabs. The rest stay free. */
const maxHeld = 3;
const repliesWithinMs = 50;

/** Takes one of the connections that may stay busy for long, and gives a way to let it go. */
export async function holdConnection(): Promise<() => void> {
  const tabs = new BroadcastChannel("proto-connections");
  const id = Math.random();
  const holders = new Set<number>();
  tabs.onmessage = ({ data }) => data.holder && holders.add(data.holder);
  tabs.postMessage({ isAsking: true });
  await sleep(repliesWithinMs);
  if (holders.size >= maxHeld) {
    tabs.close();
    throw new Error(
      `Nothing was sent: this browser's tabs are already waiting for ${maxHeld} calls. Let one end, or cancel it.`,
    );
  }
  tabs.onmessage = ({ data }) => data.isAsking && tabs.postMessage({ holder: id });
  return () => tabs.close();
}
