import { sleep } from "@proto/core";

/** Over HTTP/1.1, a browser has six connections to a host for all its tabs. The rest stay free. */
const maxHeld = 3;
const repliesWithinMs = 150;

/** Takes one of the connections that may stay busy for long, and gives a way to let it go. */
export async function holdConnection(): Promise<() => void> {
  const tabs = new BroadcastChannel("proto-connections");
  // Of those that ask at once, as the tabs of a restored window do, the earliest are served.
  const turn = Date.now() + Math.random();
  const earlier = new Set<number>();
  tabs.onmessage = ({ data }) => {
    if (data.isAsking) tabs.postMessage({ turn });
    if (data.turn < turn) earlier.add(data.turn);
  };
  tabs.postMessage({ turn, isAsking: true });
  await sleep(repliesWithinMs);
  if (earlier.size >= maxHeld) {
    tabs.close();
    throw new Error(
      `Nothing was sent: this browser's tabs are already waiting for ${maxHeld} calls. Let one end, or cancel it.`,
    );
  }
  return () => tabs.close();
}
