import { createBackends, createContext, defineToolset } from "@proto/core";
import { connectIpcToolset, dialIpc } from "@proto/ipc";
import { expect, onTestFinished, test } from "vitest";
import { closing, serve } from "./support.js";

function watchable() {
  const watches = [];
  const watch = async ({ uri }, listener, { signal }) =>
    void watches.push({ uri, listener, signal });
  return { watches, kit: { ...defineToolset({}), watch } };
}

const connect = ({ path }, target = "kit") =>
  closing(connectIpcToolset({ path, target, reconnect: { delay: "1ms" } })).port;

async function watch(port, subject) {
  const changes = [];
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  await port.watch(
    subject,
    (change) => changes.push(change),
    createContext({ signal: stop.signal }),
  );
  return { changes, stop };
}

test("changes cross a relay, each to its own watcher, until that stops", async () => {
  const { watches, kit } = watchable();
  const far = await serve({ tools: { kit } });
  const port = connect(await serve({ tools: { kit: connect(far) } }));
  const lists = await watch(port, {});
  const file = await watch(port, { uri: "file:///a" });
  expect(watches.map(({ uri }) => uri)).toEqual([undefined, "file:///a"]);

  watches[0].listener({ type: "list", list: "tools" });
  watches[1].listener({ type: "resource", uri: "file:///a" });
  await expect.poll(() => file.changes).toEqual([{ type: "resource", uri: "file:///a" }]);
  expect(lists.changes).toEqual([{ type: "list", list: "tools" }]);

  file.stop.abort();
  await expect.poll(() => watches.map(({ signal }) => signal.aborted)).toEqual([false, true]);
});

test("a watch outlasts the server's restart, and reports that it may have missed a change", async () => {
  const { watches, kit } = watchable();
  const server = await serve({ tools: { kit } });
  const { changes } = await watch(connect(server), {});
  await server.close();
  await serve({ path: server.path, tools: { kit } });
  await expect
    .poll(() => changes.map(({ list }) => list))
    .toEqual(["tools", "resources", "prompts"]);
  expect(watches.map(({ signal }) => signal.aborted)).toEqual([true, false]);
});

test("a watch moves to the toolset that replaces its own", async () => {
  const old = watchable();
  const successor = watchable();
  let [current, changed] = [old];
  const now = () => createBackends({ tools: { kit: current.kit } });
  const backends = {
    list: (caller) => now().list(caller),
    get: (name, caller) => now().get(name, caller),
    watch(listener) {
      changed = listener;
      return () => {};
    },
  };
  const { changes } = await watch(connect(await serve({ backends })), { uri: "file:///a" });
  current = successor;
  changed();
  await expect.poll(() => changes).toEqual([{ type: "resource", uri: "file:///a" }]);
  expect([old, successor].map(({ watches }) => watches[0].signal.aborted)).toEqual([true, false]);
});

test("a peer without the method never changes, and a toolset that is missing is an error", async () => {
  const server = await serve();
  closing(await dialIpc({ path: server.path, source: "peer" }, { methods: {} }));
  expect((await watch(connect(server, "peer"), {})).changes).toEqual([]);
  await expect(watch(connect(server), {})).rejects.toMatchObject({ code: "not_found" });
});
