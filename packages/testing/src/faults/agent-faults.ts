import assert from "node:assert/strict";
import {
  type Agent,
  type AgentEvent,
  anonymous,
  collectOutput,
  createContext,
  createMessage,
  describeEnding,
  outputParts,
  ProtoError,
  renderEvent,
  sleep,
  textOf,
} from "@proto/core";
import { type Call, onceCases, sharedCases, slowReaderCase } from "./shared-cases.js";
import { type FaultCase, networks, type Stage } from "./stage.js";

const call: Call<Agent> = async (port, said, { onOutput, signal, answer } = {}) => {
  const events: AgentEvent[] = [];
  const context = createContext({ signal, ...(answer && { canAsk: true, ask: answer }) });
  let listener = onOutput;
  try {
    for await (const event of port.run(createMessage(said), context)) {
      events.push(event);
      if (!renderEvent(event)) continue;
      await listener?.();
      listener = undefined;
    }
  } catch (thrown) {
    return { error: ProtoError.from(thrown) };
  }
  const output = collectOutput(events);
  const { ending } = output;
  assert.ok(ending, "The turn has no ending.");
  if (ending.outcome === "completed") return { text: textOf(outputParts(output)) };
  // A route falls back only on what is thrown.
  const code = ending.outcome === "cancelled" ? "cancelled" : "backend_failed";
  return { error: new ProtoError(code, describeEnding(ending), { dispatched: true }) };
};

/** Takes the proxy down, and resolves when it is up again. */
async function outage({ proxy }: Stage<Agent>, ms: number, status?: number): Promise<void> {
  proxy.down(status);
  await sleep(ms);
  proxy.up();
}

/** Has the backend take text back. Where the stream cannot, a paragraph of notice must part the two. */
async function assertTakenBack(
  { port, script, appendOnly }: Stage<Agent>,
  said: string,
  [voided, final]: [string, string],
): Promise<void> {
  const { text = "", error } = await call(port, said, { onOutput: () => script.release() });
  assert.ifError(error);
  if (appendOnly) assert.match(text, new RegExp(`^${voided}\n\n.+\n\n${final}$`));
  else assert.equal(text, final);
}

export const agentFaults: FaultCase<Agent>[] = [
  ...onceCases(call),
  ...sharedCases(call),
  slowReaderCase(call),
  {
    name: "an artifact that is replaced by what it held already is given once",
    async run({ port }) {
      assert.deepEqual(await call(port, "extend"), { text: "haha" });
    },
  },
  {
    name: "an artifact that is replaced does not run into the text that replaces it",
    flags: ["streaming"],
    run: (stage) => assertTakenBack(stage, "rewrite", ["draft", "final"]),
  },
  {
    name: "the output of a run that begins again does not run into what follows",
    flags: ["streaming"],
    run: (stage) => assertTakenBack(stage, "restart", ["Hel", "Hello"]),
  },
  {
    name: "an outage in mid-task is waited out, and nothing is lost or repeated",
    flags: ["streaming", "resume"],
    over: networks,
    async run(stage) {
      const onOutput = () => {
        void outage(stage, stage.outageMs);
        stage.script.release();
      };
      assert.deepEqual(await call(stage.port, "stream", { onOutput }), { text: "one two" });
      assert.equal(stage.script.received.length, 1);
    },
  },
  ...[404, 500].map(
    (status): FaultCase<Agent> => ({
      name: `a proxy's own ${status} page in mid-task is an outage, and is waited out`,
      flags: ["streaming", "resume"],
      over: ["http", "websocket"],
      async run(stage) {
        const onOutput = () => {
          void outage(stage, 400, status);
          stage.script.release();
        };
        assert.deepEqual(await call(stage.port, "stream", { onOutput }), { text: "one two" });
      },
    }),
  ),
  {
    name: "an answer that a proxy refuses with 502, twice, is sent until it arrives",
    flags: ["questions", "resume"],
    over: ["http"],
    async run({ port, proxy }) {
      let refusals = 0;
      proxy.interfere = (body) =>
        body.includes("Zebedee") && refusals++ < 2 ? { status: 502 } : undefined;
      const answer = async () => ({ kind: "text", text: "Zebedee" }) as const;
      assert.deepEqual(await call(port, "ask text", { answer }), { text: "answer: Zebedee" });
      assert.equal(refusals, 3);
    },
  },
  {
    name: "an outage in a task that cannot be taken up again fails it, as dispatched",
    flags: ["streaming"],
    without: ["resume"],
    over: networks,
    async run({ port, proxy }) {
      const { error } = await call(port, "stream", { onOutput: () => proxy.down() });
      assert.deepEqual([error?.code, error?.dispatched], ["unavailable", true]);
    },
  },
  {
    name: "a cancel during an outage reaches the backend when that is back",
    flags: ["streaming", "resume", "cancellation"],
    over: networks,
    async run(stage) {
      const stop = new AbortController();
      const onOutput = () => {
        void outage(stage, 200);
        stop.abort(new ProtoError("cancelled", "Stop."));
      };
      const { error } = await call(stage.port, "hang", { onOutput, signal: stop.signal });
      assert.equal(error?.code, "cancelled");
      assert.equal((await stage.script.aborted).code, "cancelled");
    },
  },
  {
    name: "a task that its backend begins again after a restart is followed to its one result",
    flags: ["streaming", "resume"],
    over: networks,
    async run(stage) {
      const onOutput = () => stage.restart({ keepsTasks: true });
      assert.deepEqual(await call(stage.port, "restart", { onOutput }), { text: "Hello" });
      assert.equal(stage.script.received.length, 1);
    },
  },
  {
    name: "closing the connection leaves the remote task, for another process to take up",
    flags: ["streaming", "resume"],
    async run({ connection, port, tasks }) {
      await call(port, "hang", { onOutput: () => connection.close() });
      const states = (await tasks.list({}, { ...anonymous, admin: true })).tasks;
      assert.deepEqual(
        states.map(({ state }) => state),
        ["working"],
      );
    },
  },
];
