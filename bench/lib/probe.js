// Loaded into each server under test: reports its own CPU and memory, and profiles it.
import { setTimeout as sleep } from "node:timers/promises";
import "./loopback.js";

let inspector;
async function profiler(action) {
  if (action === "start") {
    inspector = new (await import("node:inspector/promises")).Session();
    inspector.connect();
    await inspector.post("Profiler.enable");
    await inspector.post("Profiler.setSamplingInterval", { interval: 250 });
  }
  return (await inspector.post(`Profiler.${action}`)).profile ?? {};
}

process.on("message", async ({ collect, profile }) => {
  if (profile) return process.send(await profiler(profile));
  // What finalizers let go of is freed only by a later collection.
  for (let passes = collect ? 3 : 0; passes > 0; passes--) {
    globalThis.gc();
    await sleep(20);
  }
  const { user, system } = process.cpuUsage();
  const peakRss = process.resourceUsage().maxRSS * 1024;
  process.send({ cpuMicros: user + system, peakRss, ...process.memoryUsage() });
});
process.on("disconnect", () => process.kill(process.pid));
