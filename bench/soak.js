// Ten minutes of every sort of call at once, some of them abandoned: memory must stay level.
import assert from "node:assert/strict";
import { streamChat } from "./lib/chat.js";
import { echoing } from "./lib/contest.js";
import { withEveryPath } from "./lib/every-path.js";
import { printTable, repeat } from "./lib/load.js";

const minutes = 10;
/** The ACP client remembers whose each of so many sessions is, and grows until it has that many. */
const rememberedSessions = 100_000;
const settlingMinutes = 2;
const maxBytesPerCall = 16;

export default async function run() {
  const rows = [];
  await withEveryPath(async ({ server, pool, paths }) => {
    const calls = [
      ...Object.values(paths).map((send) => echoing(send)),
      () => streamChat(pool, 20, 0),
      () => abandon(pool),
    ];
    await repeat(rememberedSessions, 64, echoing(paths["A2A to ACP"]));
    let count = 0;
    for (let minute = 1; minute <= minutes; minute++) {
      const until = performance.now() + 60_000;
      const loop = async (call) => {
        for (; performance.now() < until; count++) await call();
      };
      await Promise.all([...calls, ...calls, ...calls, ...calls].map(loop));
      const { rss } = await server.usage();
      rows.push({ ...(await server.usage({ collect: true })), rss, minute, count });
    }
  });

  const mb = (bytes) => (bytes / 2 ** 20).toFixed(1);
  printTable([
    ["Minute", "Calls so far", "Heap MB", "RSS MB"],
    ...rows.map(({ minute, count, heapUsed, rss }) => [minute, count, mb(heapUsed), mb(rss)]),
  ]);
  const first = rows[settlingMinutes - 1];
  const last = rows.at(-1);
  const kept = (last.heapUsed - first.heapUsed) / (last.count - first.count);
  console.log(`From minute ${settlingMinutes}, the heap kept ${kept.toFixed(1)} bytes a call.`);
  assert.ok(kept < maxBytesPerCall, "The heap is growing.");
}

/** Leaves a stream at its first chunk, as a stop button does. */
async function abandon(pool) {
  const messages = [{ role: "user", content: "1000 50" }];
  const { body } = await pool.request({
    method: "POST",
    path: "/v1/chat/completions",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ model: "echo", messages, stream: true }),
  });
  for await (const _chunk of body) break;
}
