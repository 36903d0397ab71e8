import assert from "node:assert/strict";
import { type Context, type ProtoError, sleep } from "@proto/core";
import { scriptedFlood } from "../scripted.js";
import type { Interference } from "./proxy.js";
import { type FaultCase, networks, type Stage } from "./stage.js";

/** What came of a call. It has `text` only if it succeeded. */
type Outcome = { text?: string; error?: ProtoError };

interface Listening {
  /** Is called once, at the call's first output or progress. The reading waits for it. */
  onOutput?(): unknown;
  signal?: AbortSignal;
  answer?: Context["ask"];
}

/** Sends a line of the script through a port. */
export type Call<Port> = (port: Port, said: string, listening?: Listening) => Promise<Outcome>;

/** A word that is in no other request than the one that carries the work. */
const word = "pineapple";

const tooMany = { status: 429, headers: { "retry-after": "60" } };

/** A success that ends with nothing of the protocol in it, as when a proxy closes a stream cleanly. */
export const emptyStream = { status: 200, headers: { "content-type": "text/event-stream" } };

/** Has the proxy pass the work on, and give an answer of its own once the backend has it. */
export function failAfterTaking(
  { proxy, script }: Stage<unknown>,
  answer: Interference = { status: 502 },
): string {
  const after = new Promise<void>((resolve) => (script.onReceived = resolve));
  proxy.interfere = (body) => {
    if (!body.includes(word)) return undefined;
    proxy.interfere = undefined;
    return { ...answer, after };
  };
  return word;
}

/** Work that was taken is finished, or fails in a way that keeps a route from trying it elsewhere. */
function assertNotRepeated({ script }: Stage<unknown>, outcome: Outcome, text: string): void {
  if (outcome.error) assert.ok(outcome.error.dispatched, `Not dispatched: ${outcome.error}`);
  else assert.equal(outcome.text, text);
  assert.equal(script.received.length, 1);
}

/** For the ports whose calls have effects. */
export function onceCases<Port>(call: Call<Port>): FaultCase<Port>[] {
  return [
    {
      name: "work that a proxy answers with 502, after the backend took it, is not done again",
      over: ["http"],
      async run(stage) {
        const text = failAfterTaking(stage);
        assertNotRepeated(stage, await call(stage.port, `echo ${text}`), text);
      },
    },
    {
      name: "work whose reply ends early, after the backend took it, is not done again",
      over: ["http"],
      async run(stage) {
        const text = failAfterTaking(stage, emptyStream);
        assertNotRepeated(stage, await call(stage.port, `echo ${text}`), text);
      },
    },
    {
      name: "work whose connection breaks, after the backend took it, is not done again",
      over: networks,
      async run(stage) {
        stage.script.onReceived = () => stage.proxy.cut();
        assertNotRepeated(stage, await call(stage.port, `echo ${word}`), word);
      },
    },
  ];
}

export function sharedCases<Port>(call: Call<Port>): FaultCase<Port>[] {
  async function assertRateLimited({ port, script }: Stage<Port>): Promise<void> {
    const { error } = await call(port, `echo ${word}`);
    const { code, retryAfterMs, dispatched } = error ?? {};
    assert.deepEqual([code, retryAfterMs, dispatched], ["rate_limited", 60_000, false]);
    assert.equal(script.received.length, 0);
  }

  return [
    {
      name: "a 429 for the work keeps its Retry-After, and may be tried elsewhere",
      over: ["http"],
      run(stage) {
        stage.proxy.interfere = (body) => (body.includes(word) ? tooMany : undefined);
        return assertRateLimited(stage);
      },
    },
    {
      name: "a 429 while connecting keeps its Retry-After, and may be tried elsewhere",
      over: ["http", "websocket"],
      run(stage) {
        stage.proxy.interfere = () => tooMany;
        return assertRateLimited(stage);
      },
    },
    {
      name: "after a backend's restart, the same connection takes work",
      over: networks,
      async run(stage) {
        assert.deepEqual(await call(stage.port, "echo before"), { text: "before" });
        await stage.restart({ keepsTasks: false });
        // A call may be sent before the client has noticed that its connection has gone.
        const first = await call(stage.port, "echo after");
        if (first.error) assert.equal(first.error.code, "unavailable");
        const outcome = first.error ? await call(stage.port, "echo after") : first;
        assert.deepEqual(outcome, { text: "after" });
        assert.equal(stage.connection.state, "connected");
      },
    },
    {
      name: "a call whose backend restarts without it fails, and does not look like a reply",
      flags: ["streaming"],
      over: networks,
      async run(stage) {
        const onOutput = () => stage.restart({ keepsTasks: false });
        const { text, error } = await call(stage.port, "stream", { onOutput });
        assert.equal(text, undefined);
        assert.notEqual(error?.code, "cancelled");
        assert.ok(stage.script.received.length <= 1);
      },
    },
    {
      name: "closing the connection fails a call that is under way, as a shutdown",
      flags: ["streaming"],
      async run({ connection, port }) {
        let closing: Promise<void> | undefined;
        const onOutput = () => {
          closing = connection.close();
        };
        const { error } = await call(port, "hang", { onOutput });
        await closing;
        assert.equal(error?.code, "shutdown");
        assert.deepEqual([connection.state, connection.stats().active], ["closed", 0]);
      },
    },
    {
      name: "closing the connection fails a call that the backend has just taken, as a shutdown",
      without: ["streaming"],
      async run({ connection, port, script }) {
        const taken = new Promise<void>((resolve) => (script.onReceived = resolve));
        const closing = taken.then(() => connection.close());
        const { error } = await call(port, "hang");
        await closing;
        assert.equal(error?.code, "shutdown");
        assert.deepEqual([connection.state, connection.stats().active], ["closed", 0]);
      },
    },
  ];
}

export function slowReaderCase<Port>(call: Call<Port>): FaultCase<Port> {
  return {
    name: "a reader that falls far behind gets all of the output, in order",
    flags: ["streaming"],
    async run({ port }) {
      const { text, error } = await call(port, "flood", { onOutput: () => sleep(300) });
      assert.ifError(error);
      assert.ok(text === scriptedFlood().join(""), "The text is not what was sent.");
    },
  };
}
