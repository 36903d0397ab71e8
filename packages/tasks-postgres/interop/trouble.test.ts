import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { openPostgresStore } from "../src/index.js";
import { freePort, password, query, startPostgres } from "./postgres.js";
import { insert, open, startRelay, step } from "./support.js";

let server;
beforeAll(async () => {
  server = await startPostgres();
});
afterAll(() => server?.close());

const nameOf = (url) => new URL(url).pathname.slice(1);
const unavailable = (reason) => ({ code: "unavailable", message: expect.stringMatching(reason) });

async function refusal(url, options) {
  const error = await openPostgresStore(url, options).then(expect.unreachable, (error) => error);
  expect(inspect(error, { depth: 9 })).not.toContain(password);
  return error;
}

describe("opening", () => {
  const contents = (url) =>
    query(
      url,
      `SELECT nspname, relname, pg_class.xmin::text FROM pg_namespace
       LEFT JOIN pg_class ON pg_namespace.oid = relnamespace WHERE nspname LIKE 'proto%' ORDER BY 1, 2`,
    );
  const used = (url) => openPostgresStore(url).then((store) => store.close());

  test.each([
    [
      "another program's",
      "CREATE SCHEMA proto; CREATE TABLE proto.tasks (a int)",
      "another program",
    ],
    [
      "another program's where the queue would be",
      "CREATE SCHEMA proto_queue; CREATE TABLE proto_queue.job (a int)",
      "proto_queue is another program",
    ],
    ["from a newer release", "INSERT INTO proto.proto_store_version VALUES (999)", "newer", used],
    ["without its version", "DELETE FROM proto.proto_store_version", "damaged", used],
    ["without its tasks", "DROP TABLE proto.tasks", "proto.tasks.* does not exist", used],
    ["read-only", "ALTER DATABASE NAME SET default_transaction_read_only = on", "read-only"],
  ])("a store that is %s is refused and left as it is", async (_, sql, reason, prepare) => {
    const url = await server.createDatabase();
    await prepare?.(url);
    await query(url, sql.replace("NAME", nameOf(url)));
    const before = await contents(url);
    expect(await refusal(url)).toMatchObject(
      unavailable(`${nameOf(url)} cannot be used.*${reason}`),
    );
    expect(await contents(url)).toEqual(before);
  });

  test("a server that cannot be used is named, with the reason", async () => {
    const url = await server.createDatabase("ENCODING LATIN1 TEMPLATE template0");
    const silent = Object.assign(await startRelay(url), { isLosing: true });
    for (const [target, reason] of [
      [url, "encoding is LATIN1"],
      [url.replace(password, `${password}x`), "password authentication failed"],
      [server.urlOf("missing"), 'database "missing" does not exist'],
      [url.replace(`${server.port}`, await freePort()), "ECONNREFUSED"],
      [silent.url, "timeout"],
    ]) {
      const expected = unavailable(`postgres://127.0.0.1:\\d+/\\w+ cannot be used: .*${reason}`);
      expect(await refusal(target, { timeoutMs: 2000 })).toMatchObject(expected);
    }
  });

  test("a role needs no more than its two schemas, and is told if it has less", async () => {
    const admin = await server.createDatabase();
    const url = `${server.urlOf(nameOf(admin), "gateway")}?schema=mine`;
    await query(admin, `CREATE ROLE gateway LOGIN PASSWORD '${password}'`);
    expect(await refusal(url)).toMatchObject(unavailable("permission denied for database"));
    await query(
      admin,
      "CREATE SCHEMA mine AUTHORIZATION gateway; CREATE SCHEMA mine_queue AUTHORIZATION gateway",
    );
    await insert(await open(url), "a");
    expect(await query(admin, "SELECT id FROM mine.tasks")).toEqual([{ id: "a" }]);
    await query(admin, "REVOKE UPDATE ON mine.tasks FROM gateway");
    expect(await refusal(url)).toMatchObject(unavailable("permission denied for table tasks"));
  });
});

describe("in use", () => {
  // The server's own error for a full disk, which a test cannot have without the right to mount one.
  const full = `CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS
                  $$ BEGIN RAISE disk_full USING MESSAGE = 'No space left on device'; END $$;
                CREATE TRIGGER fail BEFORE INSERT ON proto.events FOR EACH ROW EXECUTE FUNCTION fail()`;
  const readOnly = (value) =>
    `ALTER SYSTEM SET default_transaction_read_only = ${value}; SELECT pg_reload_conf()`.split(";");

  test.each([
    ["full", [full], ["DROP FUNCTION fail CASCADE"], "No space left"],
    ["read-only", readOnly("on"), readOnly("off"), "read-only"],
  ])(
    "a store that is %s refuses writes whole, and is still read",
    async (_, harm, mend, reason) => {
      const url = await server.createDatabase();
      const store = await open(url);
      const apply = async (statements) => {
        for (const sql of statements) await query(url, sql);
        await sleep(300);
      };
      await insert(store, "a");
      await apply(harm);
      await expect(insert(store, "b")).rejects.toMatchObject(unavailable(reason));
      await expect(store.update("a", step)).rejects.toMatchObject(unavailable(reason));
      expect(await store.list({ limit: 9 })).toMatchObject([{ id: "a", seq: 1 }]);
      await apply(mend);
      expect((await store.update("a", step)).seq).toBe(2);
    },
  );

  const everyCall = (store) => [
    ...["x", "y", "z"].map((id) => insert(store, id, { conversationId: "c" })),
    ...[1, 2, 3].map(() => store.update("a", step)),
    store.get("a"),
    store.events("a", 0, 1),
    store.list({ limit: 1 }),
    store.prune(0),
    store.records("r").put("k", 1),
    store.renewLease("node", 1),
    store.offerOrphans(() => {}),
  ];
  const codesOf = async (calls) =>
    new Set((await Promise.allSettled(calls)).map(({ reason }) => reason?.code));

  test("every call is refused while the server is down, and none after", async () => {
    const store = await open(await server.createDatabase());
    await insert(store, "a");
    await server.stop("SIGQUIT");
    const codes = await codesOf(everyCall(store));
    const error = await store.get("a").catch((error) => error);
    await server.start();
    expect(codes).toEqual(new Set(["unavailable"]));
    expect(error.message).toBe("The task store failed: the connection failed (ECONNREFUSED).");
    expect(await codesOf(everyCall(store))).toEqual(new Set([undefined]));
  });

  test("one half-open connection is the end of all, and a silent server stops no close", async () => {
    const relay = await startRelay(await server.createDatabase());
    const store = await open(relay.url, { timeoutMs: 1500 });
    await insert(store, "a");
    await Promise.all(everyCall(store));
    relay.lose();
    await expect(store.get("a")).rejects.toMatchObject(unavailable("does not answer"));
    await expect(store.renewLease("node", 1)).rejects.toMatchObject(unavailable("does not answer"));
    expect(await codesOf(everyCall(store))).toEqual(new Set([undefined]));

    relay.lose();
    relay.isLosing = true;
    expect(await codesOf(everyCall(store))).toEqual(new Set(["unavailable"]));
    relay.isLosing = false;
    await expect.poll(() => codesOf(everyCall(store))).toEqual(new Set([undefined]));
    relay.lose();
    await store.close();
    await expect(store.get("a")).rejects.toMatchObject({ code: "shutdown" });
  });

  test("a node whose listener is lost polls what it waits for, and listens again", async () => {
    const url = await server.createDatabase();
    const relay = await startRelay(url);
    const [writer, reader] = await Promise.all([open(url), open(relay.url, { timeoutMs: 2000 })]);
    const heard = new Set();
    reader.watch({ changed: (...hint) => heard.add(hint.join(" ").trim()), wanted: () => ["a"] });
    await expect.poll(relay.listeners).toBe(1);
    relay.lose(({ isListener }) => isListener);
    await Promise.all([insert(writer, "a"), insert(writer, "unheard")]);
    await expect.poll(() => [...heard]).toEqual(["a 1"]);

    await expect.poll(relay.listeners).toBe(1);
    await sleep(200);
    await query(url, `NOTIFY proto_hints, 'junk'; NOTIFY proto_hints, '["x", [null]]'`);
    // More than one notification can hold.
    const ids = Array.from({ length: 200 }, (_, n) => `${n}${"é".repeat(150)}`);
    await Promise.all(ids.map((id) => insert(writer, id)));
    await expect.poll(() => heard).toEqual(new Set(["a 1", ...ids.map((id) => `${id} 1 node`)]));
  });
});
