import { Registry } from "@proto/core";
import { expect, test, vi } from "vitest";
import { fakeAdapter, open } from "./harness.js";

/** Reads `bots: { TITLE: URL }`. */
const importer = {
  keys: ["bots"],
  read: ({ value }) => ({
    keys: ["bots"],
    entries: Object.entries(value.bots).map(([title, url]) => ({
      title,
      path: ["bots", title],
      toBackend: () => ({ kind: "agent", settings: { url } }),
    })),
  }),
};
const bots = { "My Bot": "http://127.0.0.1:1" };

function lazy(name, hooks = {}, configs = {}) {
  return { name, load: vi.fn(async () => ({ ...fakeAdapter(name, "agent", configs), ...hooks })) };
}

test("a block is read by an importer that is listed with its adapter, and no other is loaded", async () => {
  const configs = {};
  const other = lazy("other");
  const registry = new Registry([other, { ...lazy("bot", {}, configs), importer }]);
  await open({ store: "memory", bots }, { registry });
  expect(configs).toMatchObject({ "My-Bot": { url: bots["My Bot"] } });
  expect(other.load).not.toHaveBeenCalled();
});

test("an importer that is not listed is found by loading the adapters that are on", async () => {
  const configs = {};
  const off = lazy("off");
  const later = lazy("later");
  const registry = new Registry([off, lazy("bot", { importer }, configs), later]);
  await open({ store: "memory", adapters: { off: false }, bots }, { registry });
  expect(Object.keys(configs)).toEqual(["My-Bot"]);
  expect(off.load).not.toHaveBeenCalled();
  expect(later.load).not.toHaveBeenCalled();
});

test("the entries of an adapter that is off are refused without loading it", async () => {
  const bot = { ...lazy("bot"), importer };
  const config = { store: "memory", adapters: { bot: false } };
  await expect(open({ ...config, bots }, { registry: new Registry([bot]) })).rejects.toThrow(
    "bots.My Bot.protocol: the bot adapter is switched off",
  );
  await open({ ...config, bots: {} }, { registry: new Registry([bot]) });
  expect(bot.load).not.toHaveBeenCalled();
});

test("an importer's key is offered for a misspelt one, though an adapter cannot be loaded", async () => {
  const broken = { name: "broken", load: () => Promise.reject(new Error("Not installed.")) };
  const registry = new Registry([broken, { ...lazy("bot"), importer }]);
  await expect(open({ bot: bots }, { registry })).rejects.toThrow(/bot: unknown key; .*, bots,/);
});
