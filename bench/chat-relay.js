// A Chat Completions call to a Messages upstream: ours beside a bare relay and another gateway.
import { chat, chatRelays, startUpstream } from "./lib/chat.js";
import { contest, echoing, printContest } from "./lib/contest.js";

export default async function run() {
  const upstream = await startUpstream();
  const connect = (pool, { headers }) => echoing((text) => chat(pool, text, { headers }));
  try {
    printContest(await contest(chatRelays(upstream.origin), connect, { connections: 16 }));
  } finally {
    await upstream.stop();
  }
}
