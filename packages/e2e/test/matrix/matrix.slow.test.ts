// Every protocol that is served, crossed with every one that is called. It writes docs/compatibility.md.
import { createRegistry } from "@proto/all";
import { afterAll, beforeAll, expect, test } from "vitest";
import { backends, notCrossed } from "./backends/index.js";
import { callers } from "./callers/index.js";
import { python } from "./callers/python.js";
import { configOf, cross, faultOf } from "./cross.js";
import { startGateway } from "./gateway.js";
import { writePage } from "./page.js";
import { features } from "./probes.js";

const registry = createRegistry();
for (const { name } of registry.list()) await registry.setEnabled(name, true);
const adapters = await registry.find();

const distinct = (list) => [...new Set(list)].sort();

test("each adapter that serves has a caller", () => {
  const serving = adapters.filter(({ serve }) => serve).map(({ name }) => name);
  expect(distinct(callers.map(({ adapter }) => adapter))).toEqual(distinct(serving));
});

test("each port that an adapter connects has a backend", () => {
  const ports = adapters.flatMap(({ name, connect = {} }) =>
    Object.keys(connect).map((kind) => `${name} ${kind}`),
  );
  const crossed = backends.map(({ adapter, kind }) => `${adapter} ${kind}`);
  expect(distinct([...crossed, ...notCrossed])).toEqual(distinct(ports));
});

test("no end is excused from all that a capability of its adapter promises", () => {
  const flags = distinct(features.flatMap(({ flag }) => flag ?? []));
  const excused = adapters.flatMap(({ name, capabilities }) => {
    const ends = backends.filter(({ adapter }) => adapter === name);
    const isKept = (promised) =>
      features.some(
        ({ key, flag }) => flag === promised && ends.some(({ lacks }) => !lacks.includes(key)),
      );
    return capabilities
      .filter((flag) => flags.includes(flag) && !isKept(flag))
      .map((flag) => `${name} ${flag}`);
  });
  expect(excused).toEqual([]);
});

// Each caller has a gateway to itself, so that a warning in the log is known to be its probe's.
let gateways = [];
beforeAll(async () => {
  await Promise.all(["agntcy", "autogen", "dashscope"].map(python));
  gateways = await Promise.all(callers.map(() => startGateway()));
});
afterAll(() => Promise.all(gateways.map(({ close }) => close())));

/** By the backend's name, each caller's cells. */
const rows = new Map();

test.for(backends)("every caller reaches $name", { timeout: 300_000 }, async (backend) => {
  const config = configOf(backend, await backend.start());
  const row = await Promise.all(
    gateways.map(async (gateway, at) => {
      await gateway.useBackends(config);
      return cross(callers[at], gateway, backend, config).finally(() => gateway.useBackends({}));
    }),
  );
  rows.set(backend.name, row);
  const faults = row.flatMap((cells, at) =>
    Object.entries(cells).flatMap(([key, cell]) => {
      const fault = faultOf(cell);
      return fault ? `${callers[at].name}, ${key}: ${fault}` : [];
    }),
  );
  expect(faults).toEqual([]);
});

test('docs/compatibility.md is current; if not, run "npm run compatibility"', async () => {
  expect([...rows.keys()]).toEqual(backends.map(({ name }) => name));
  await expect(writePage(rows)).toMatchFileSnapshot("../../../../docs/compatibility.md");
});
