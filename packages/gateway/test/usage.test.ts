import { afterEach, expect, test, vi } from "vitest";
import { newStore, office } from "./records.js";

afterEach(() => vi.useRealTimers());
const at = (time) => vi.useFakeTimers({ toFake: ["Date"], now: new Date(time) });
const budget = (usd, per = "month") => ({ budget: { usd, per } });
const byKey = ({ rows }) => Object.fromEntries(rows.map(({ key, cost }) => [key, cost]));

const send = (gateway, method, path, body?) =>
  gateway.fetch(
    new Request(`http://localhost/console/api/${path}`, {
      method,
      headers: { authorization: "Bearer root" },
      body: JSON.stringify(body),
    }),
  );

test("usage can keep to one backend", async () => {
  const { ann, bob, api } = await office();
  await Promise.all([ann.generate(), ann.generate(), bob.generate("local"), bob.tool("echo")]);
  expect(byKey(await api("usage?backend=gpt"))).toEqual({ ann: 2 });
  expect(byKey(await api("usage?backend=local"))).toEqual({ bob: null });
  expect(byKey(await api("usage?backend=gpt", "bob"))).toEqual({});
});

test("a record that is switched off says so", async () => {
  const { api, reload } = await office();
  expect(await api("calls")).toEqual({ calls: [] });
  await reload({ audit: { enabled: false } });
  expect(await api("calls")).toEqual({ calls: [], isOff: true });
  expect(await api("usage")).toEqual({ rows: [], isOff: true });
});

test("each budget is shown in its own period, and is spent just when calls are refused", async () => {
  const keys = { ann: budget(2, "day"), bob: budget(5, "week"), cy: budget(9), di: budget(0) };
  const { ann, bob, as, api } = await office({ keys });
  // A Thursday, and then the Friday on which a month begins.
  for (const day of ["2030-01-31", "2030-02-01"]) {
    at(day);
    for (const person of [ann, ann, bob, bob, as("cy")]) await person.generate();
  }
  const { budgets } = await api("budgets");
  expect(budgets.map(Object.values)).toEqual([
    ["ann", 2, "day", 2, "spent", "2030-02-02T00:00:00.000Z"],
    ["bob", 5, "week", 4, "nearly_spent", "2030-02-04T00:00:00.000Z"],
    ["cy", 9, "month", 1, "within", "2030-03-01T00:00:00.000Z"],
    ["di", 0, "month", 0, "spent", "2030-03-01T00:00:00.000Z"],
  ]);
  for (const { caller, level } of budgets) {
    const error = await as(caller)
      .tool("echo")
      .catch((thrown) => thrown);
    expect(error.isSpent === true).toBe(level === "spent");
  }
});

test("budgets come from roles, stored keys and the default, and go with a revoked key", async () => {
  const auth = { keys: { root: { key: "root", admin: true } }, roles: { dev: budget(7) } };
  const { gateway, api, as, get } = await office({ auth, limits: { perCaller: budget(3) } });
  const made = await (await send(gateway, "POST", "keys", { name: "ann", role: "dev" })).json();
  await send(gateway, "POST", "keys", { name: "bob" });
  await as("bob").generate();
  const limits = async (...args) => (await api(...args)).budgets.map((one) => one.caller + one.usd);
  expect(await limits("budgets")).toEqual(["ann7", "bob3", "root3"]);
  expect(await limits("budgets?caller=bob")).toEqual(["bob3"]);
  expect(await limits("budgets", made.key)).toEqual(["ann7"]);
  expect((await get("/console/api/budgets?caller=bob", made.key)).status).toBe(403);
  await send(gateway, "DELETE", "keys/bob");
  expect(await limits("budgets")).toEqual(["ann7", "root3"]);

  expect(await api("key-options")).toEqual({
    roles: [{ name: "dev", ...budget(7) }],
    configKeys: ["root"],
    ...budget(3),
  });
  expect((await get("/console/api/key-options", made.key)).status).toBe(403);
});

test("without auth, the one budget is the anonymous caller's", async () => {
  const { api } = await office({ auth: undefined, limits: { perCaller: budget(3) } });
  expect((await api("budgets")).budgets).toMatchObject([{ caller: "anonymous", usd: 3 }]);
});

test("a token's budget goes by its last scopes, and is not guessed by a node that has seen none", async () => {
  const jwt = { issuer: "https://issuer.example", audience: "proto", jwks: "http://127.0.0.1:1/" };
  const keys = { root: { key: "root", admin: true } };
  const authWith = (scopes) => ({ keys, jwt: { ...jwt, ...budget(2), scopes } });
  const config = { store: newStore(), auth: authWith({ large: budget(9) }) };
  const [here, there] = [await office(config), await office(config)];
  await here.as({ id: "jwt:ann", scopes: [] }).generate();
  await here.as({ id: "jwt:ann", scopes: ["large"] }).generate();
  expect(await here.api("budgets")).toMatchObject({ budgets: [{ usd: 9, spent: 2 }], unknown: [] });
  expect(await there.api("budgets")).toEqual({ budgets: [], unknown: ["jwt:ann"] });
  await there.reload({ auth: authWith({ large: {} }) });
  expect((await there.api("budgets")).budgets).toMatchObject([{ usd: 2, level: "spent" }]);
});
