import { expect, test, vi } from "vitest";
import { Registry } from "./registry.js";

function setUp() {
  const log = [];
  const adapter = (name, fields = {}) => ({
    name,
    capabilities: [],
    start: () => void log.push(`+${name}`),
    stop: () => void log.push(`-${name}`),
    ...fields,
  });
  return { log, adapter };
}

test("starts dependencies first and once, and stops in reverse", async () => {
  const { log, adapter } = setUp();
  const registry = new Registry([
    adapter("c", { dependsOn: ["b", "a"] }),
    adapter("a"),
    adapter("b", { dependsOn: ["a"] }),
  ]);
  await Promise.all([registry.start(), registry.get("b")]);
  await registry.stop();
  expect(log.join(" ")).toBe("+a +b +c -c -b -a");
});

test.each([
  [{ b: ["x"] }, '"b" depends on "x"'],
  [{ b: ["c"], c: ["b"] }, "b -> c -> b"],
  [{ b: ["b"] }, "b -> b"],
  [{ b: [], a: [] }, "already registered"],
])("refuses all of %j", (graph, message) => {
  const { adapter } = setUp();
  const registry = new Registry([adapter("a")]);
  const more = Object.entries(graph).map(([name, dependsOn]) => adapter(name, { dependsOn }));
  expect(() => registry.register(...more)).toThrow(message);
  expect(registry.list().map(({ name }) => name)).toEqual(["a"]);
});

test("tells of an adapter's whole life, and of no other registry's", async () => {
  const { adapter } = setUp();
  const registry = new Registry();
  const other = new Registry();
  const events = [];
  const unsubscribe = registry.subscribe((event) => events.push(event.to ?? event.type));
  other.register(adapter("a"));
  registry.register(adapter("a"));
  await registry.get("a");
  await registry.unregister("a");
  unsubscribe();
  await expect(registry.get("a")).rejects.toMatchObject({ code: "not_found" });
  registry.register(adapter("a"));
  expect(events).toEqual(["register", "starting", "active", "stopped", "unregister"]);
  expect(other.state("a")).toBe("registered");
});

test("an adapter that is needed cannot be removed, and switching it off stops its dependents", async () => {
  const { log, adapter } = setUp();
  const registry = new Registry([adapter("a"), adapter("b", { dependsOn: ["a"] })]);
  await registry.start();
  await expect(registry.unregister("a")).rejects.toThrow('needed by "b"');
  await registry.setEnabled("a", false);
  expect([log.join(" "), registry.state("a")]).toEqual(["+a +b -b -a", "off"]);
  await expect(registry.get("b")).rejects.toThrow('"a" is switched off');
});

test("an adapter that is off is never loaded", async () => {
  const load = vi.fn(async () => setUp().adapter("a"));
  const registry = new Registry([{ name: "a", enabled: false, load }]);
  await registry.start();
  expect(await registry.find()).toEqual([]);
  await expect(registry.get("a")).rejects.toMatchObject({ code: "unsupported" });
  expect(load).not.toHaveBeenCalled();
  await registry.setEnabled("a", true);
  expect((await registry.get("a")).name).toBe("a");
});

test.each([
  [{ protocol: "a" }, "ab"],
  [{ capabilities: ["tools"] }, "bc"],
  [{ capabilities: ["tools", "files"] }, "c"],
  [{ protocol: "a", capabilities: ["files"] }, ""],
])("finds by %j, and starts nothing", async (query, names) => {
  const { log, adapter } = setUp();
  const found = await new Registry([
    adapter("a"),
    adapter("b", { protocol: "a", capabilities: ["tools"] }),
    adapter("c", { capabilities: ["tools", "files"] }),
  ]).find(query);
  expect([found.map(({ name }) => name).join(""), log]).toEqual([names, []]);
});

test("lists why a start failed and what calls were made, and starts again on the next use", async () => {
  const start = vi.fn().mockRejectedValueOnce(new Error("No key."));
  const registry = new Registry([setUp().adapter("a", { start })]);
  await expect(registry.get("a")).rejects.toThrow("could not start: No key.");
  await registry.meter("a").call(async () => {});
  expect(registry.list()).toMatchObject([
    { state: "failed", error: "No key.", stats: { calls: 1 } },
  ]);
  await registry.get("a");
  expect(registry.state("a")).toBe("active");
});

test("a start that overtakes a stop waits for it, and has the last word", async () => {
  const { log, adapter } = setUp();
  const stop = async () => {
    await new Promise(setImmediate);
    log.push("-a");
  };
  const registry = new Registry([adapter("a", { stop })]);
  await Promise.all([registry.get("a"), registry.stop("a"), registry.get("a")]);
  expect([log.join(" "), registry.state("a")]).toEqual(["+a -a +a", "active"]);
});

test("an adapter that fails to stop keeps no other running", async () => {
  const { adapter } = setUp();
  const stop = () => Promise.reject(new Error("Stuck."));
  const registry = new Registry([adapter("a"), adapter("b", { stop })]);
  await registry.start();
  await expect(registry.stop()).rejects.toThrow("Stuck.");
  expect(registry.list().map(({ state }) => state)).toEqual(["stopped", "stopped"]);
});
