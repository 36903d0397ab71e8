import { printTable } from "./load.js";

const shown = 25;

/** Samples `server` during `work`, and prints the functions in which it was most often found busy. */
export async function printProfile(name, server, work) {
  await server.ask({ profile: "start" });
  await work();
  const { nodes } = await server.ask({ profile: "stop" });
  const hits = new Map();
  for (const { callFrame, hitCount = 0 } of nodes) {
    const { functionName, url, lineNumber } = callFrame;
    if (functionName === "(idle)") continue;
    const file = url.startsWith("node:") ? url : url.split("/").at(-1);
    const place = `${functionName || "(anonymous)"} ${file && `${file}:${lineNumber + 1}`}`.trim();
    hits.set(place, (hits.get(place) ?? 0) + hitCount);
  }
  const total = [...hits.values()].reduce((sum, count) => sum + count, 0);
  const top = [...hits].sort((a, b) => b[1] - a[1]).slice(0, shown);
  printTable([
    [`Function of ${name}`, "% of samples"],
    ...top.map(([place, count]) => [place, ((100 * count) / total).toFixed(1)]),
  ]);
}
