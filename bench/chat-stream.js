// The same, streamed. A model's chunks come one by one; behind a busy gateway, many come at once.
import { chatRelays, startUpstream, streamChat } from "./lib/chat.js";
import { contest, printContest } from "./lib/contest.js";

const chunks = 200;

export default async function run() {
  const upstream = await startUpstream();
  // Portkey 1.15.2 fails each streamed call on Node, with "TypeError: immutable".
  const relays = chatRelays(upstream.origin).filter(({ isPeer }) => !isPeer);
  try {
    for (const [title, gapMs] of [
      ["Chunks 4 ms apart", 4],
      ["Chunks all at once", 0],
    ]) {
      const connect = (pool) => () => streamChat(pool, chunks, gapMs);
      console.log(`${title}:\n`);
      printContest(await contest(relays, connect, { connections: 16 }), { chunks });
    }
  } finally {
    await upstream.stop();
  }
}
