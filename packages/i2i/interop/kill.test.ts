// Slow, as the leases of a killed process have to run out.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { directory, serve } from "../../../apps/cli/test/processes.js";
import { headerOf } from "../src/index.js";
import { filesIn, repliesIn, typed } from "../test/support.js";

const agent = `import { appendFileSync } from "node:fs";
export default {
  describe: () => ({ name: "scripted" }),
  async *run({ parts: [{ text }] }) {
    appendFileSync("effects", text + "\\n");
    await new Promise((resolve) => setTimeout(resolve, 100));
    yield { type: "text", text };
    yield { type: "end", outcome: "completed" };
  },
};`;

test("two gateways that are killed in turn act on each bottle once, and give each one result", async () => {
  const cwd = directory({
    "agent.mjs": agent,
    "proto.json": {
      agents: { scripted: { module: "./agent.mjs" } },
      serve: { i2i: { directory: "bottles", settle: "20ms" } },
    },
  });
  const bottles = join(cwd, "bottles");
  mkdirSync(bottles);
  const gateways = [await serve(cwd), await serve(cwd)];
  const ids = [];
  writeFileSync(join(cwd, "effects"), "");
  const effectsSoFar = () => readFileSync(join(cwd, "effects"), "utf8").trim().split("\n");
  const save = (id, copy) =>
    writeFileSync(join(bottles, `${id}-${copy}`), typed(id, { "Message-Id": id }));
  for (let round = 0; round < 6; round++) {
    for (let index = 0; index < 20; index++) save(ids[ids.push(`job-${ids.length}`) - 1], "first");
    // Each round is cut at a later point.
    const begun = () => ids.slice(-20).filter((id) => effectsSoFar().includes(id)).length;
    await expect.poll(begun, { timeout: 60_000, interval: 5 }).toBeGreaterThan(round * 2);
    await gateways[round % 2].stop("SIGKILL");
    for (const id of ids.slice(-20)) save(id, "again");
    gateways[round % 2] = await serve(cwd);
  }

  const claims = join(bottles, ".claimed");
  const left = () => [
    ...filesIn(claims),
    ...filesIn(bottles).filter((name) => name.startsWith("job")),
  ];
  await expect.poll(left, { timeout: 60_000, interval: 250 }).toEqual([]);
  const answered = () =>
    repliesIn(bottles, "INFORM")
      .map(({ replyTo }) => replyTo)
      .sort();
  await expect.poll(answered, { timeout: 60_000, interval: 250 }).toEqual(ids.toSorted());
  const effects = effectsSoFar();
  expect(effects).toEqual([...new Set(effects)]);
  // A turn that died with its gateway is reported, and not run again.
  for (const result of repliesIn(bottles, "INFORM")) {
    if (headerOf(result, "Task-State") === "completed") expect(effects).toContain(result.body);
    else expect(result.body).toMatch(/interrupted/i);
  }
  expect(existsSync(join(bottles, "rejected"))).toBe(false);
}, 180_000);
