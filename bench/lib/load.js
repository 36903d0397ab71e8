/** Keeps `connections` calls open for `seconds`, and measures the server that answers them. */
export async function measure(server, call, { connections, seconds }) {
  const latencies = [];
  const before = await server.usage();
  const startedAt = performance.now();
  const loop = async () => {
    for (let sentAt = startedAt; sentAt < startedAt + seconds * 1000; sentAt = performance.now()) {
      await call();
      latencies.push(performance.now() - sentAt);
    }
  };
  await Promise.all(Array.from({ length: connections }, loop));
  const elapsedMs = performance.now() - startedAt;
  const after = await server.usage();
  return {
    cpuMicros: (after.cpuMicros - before.cpuMicros) / latencies.length,
    perSecond: (latencies.length / elapsedMs) * 1000,
    p50Ms: quantile(latencies, 0.5),
    p99Ms: quantile(latencies, 0.99),
    rssMb: after.rss / 2 ** 20,
  };
}

/** Calls `work` with each number below `count`, `concurrency` at a time. */
export async function repeat(count, concurrency, work) {
  let next = 0;
  const loop = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: concurrency }, loop));
}

export function quantile(values, q) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length * q)];
}

export const median = (values) => quantile(values, 0.5);

export function printTable([head, ...rows]) {
  const line = (cells) => console.log(`| ${cells.join(" | ")} |`);
  for (const cells of [head, head.map(() => "---"), ...rows]) line(cells);
  console.log();
}
