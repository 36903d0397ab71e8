// Servers that do the same work, measured in turns.
import { Pool } from "undici";
import { measure, median, printTable, repeat } from "./load.js";
import { options } from "./options.js";
import { printProfile } from "./profile.js";

const warmUpLimit = { calls: 30_000, ms: 30_000 };

/**
 * Each contender has a `name` and a `start`, and may be `isPeer`, `isOurs` or `isSerial`. `connect` gets a pool
 * of connections to it, and gives the call to repeat. The first is what the others are held against.
 */
export async function contest(contenders, connect, load) {
  const { connections, seconds = 3, rounds = 5 } = load;
  const running = [];
  try {
    for (const contender of contenders) {
      if (contender.isPeer && !options.peers) continue;
      const server = await contender.start();
      const pool = new Pool(server.origin, { connections: Math.max(connections, 8) });
      const entry = { ...contender, server, pool, runs: [] };
      running.push(entry);
      entry.call = await (contender.connect ?? connect)(pool, entry);
      await warmUp(entry.call, contender.isSerial ? 1 : Math.max(connections, 8));
    }
    // Interleaved, so that each ratio compares runs that met the same noise.
    for (let round = 0; round < rounds; round++) {
      for (const { server, call, runs } of running)
        runs.push(await measure(server, call, { connections, seconds }));
    }
    for (const { name, isOurs, server, call } of options.profile ? running : []) {
      if (isOurs)
        await printProfile(name, server, () => measure(server, call, { connections, seconds }));
    }
  } finally {
    await Promise.all(running.map(({ server, pool }) => pool.destroy().then(server.stop)));
  }
  return running.map(({ name, runs }) => ({ name, runs }));
}

/** V8 goes on compiling for a server's first thousands of calls, which is no cost of each call. */
async function warmUp(call, concurrency) {
  const until = performance.now() + warmUpLimit.ms;
  await repeat(warmUpLimit.calls, concurrency, () => performance.now() < until && call());
}

export const medianOf = ({ runs }, key) => median(runs.map((run) => run[key]));

/** The median of what `compare` makes of each turn's two runs. */
export function against(base, { runs }, compare) {
  return median(runs.map((run, turn) => compare(run, base.runs[turn])));
}

const cpuRatio = (run, base) => run.cpuMicros / base.cpuMicros;

/** With `chunks`, the figures are for each of so many that a call streams. */
export function printContest(results, { chunks, base = results[0] } = {}) {
  const unit = chunks ? "chunk" : "call";
  printTable([
    ["Server", `CPU µs/${unit}`, `× ${base.name}`, `${unit}s/s`, "p50 ms", "p99 ms", "RSS MB"],
    ...results.map((one) => [
      one.name,
      (medianOf(one, "cpuMicros") / (chunks ?? 1)).toFixed(chunks ? 1 : 0),
      against(base, one, cpuRatio).toFixed(2),
      (medianOf(one, "perSecond") * (chunks ?? 1)).toFixed(0),
      medianOf(one, "p50Ms").toFixed(2),
      medianOf(one, "p99Ms").toFixed(1),
      medianOf(one, "rssMb").toFixed(0),
    ]),
  ]);
}

/** Each call has its own 100 characters, so that a crossed or failed reply stops the run. */
export function echoing(send, length = 100) {
  let count = 0;
  return async () => {
    const text = `${++count}`.padStart(length, "x");
    const reply = await send(text);
    if (!reply.includes(`"${text}"`)) throw new Error(`Wrong reply: ${reply.slice(0, 500)}`);
  };
}
