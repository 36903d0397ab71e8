import * as official from "prom-client";
import { expect, test } from "vitest";
import { Histogram, Numbers } from "./series.js";

const names = ["plain", 'a "quoted" \\ name', "two\nlines", "名前", "a,b"];
const about = (name, ...labelNames) => ({ name, help: "Help.", labelNames, registers: [] });

async function textOf(metric) {
  const registry = new official.Registry();
  registry.registerMetric(metric);
  return registry.metrics();
}

test("a counter reads as prom-client's does", async () => {
  const ours = new Numbers("counter", "calls_total", "Help.", ["backend", "status"]);
  const theirs = new official.Counter(about("calls_total", "backend", "status"));
  for (const [index, backend] of [...names, ...names].entries()) {
    ours.add([backend, 200], index);
    theirs.inc({ backend, status: 200 }, index);
  }
  expect(ours.render()).toBe(await textOf(theirs));
});

test("a gauge without labels reads as prom-client's does", async () => {
  const ours = new Numbers("gauge", "bytes", "Help.", []);
  const theirs = new official.Gauge(about("bytes"));
  for (const value of [5, 1.5e21]) {
    ours.set([], value);
    theirs.set(value);
  }
  expect(ours.render()).toBe(await textOf(theirs));
});

test("a histogram reads as prom-client's does, at its bounds and past the last", async () => {
  const buckets = [0.001, 0.5, 10];
  const ours = new Histogram("seconds", "Help.", ["backend"], buckets);
  const theirs = new official.Histogram({ ...about("seconds", "backend"), buckets });
  for (const backend of names) {
    for (const value of [0, 0.001, 0.25, 0.5, 11]) {
      ours.observe([backend], value);
      theirs.observe({ backend }, value);
    }
  }
  expect(ours.render()).toBe(await textOf(theirs));
});
