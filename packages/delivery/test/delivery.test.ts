import { expect, test } from "vitest";
import {
  acknowledged,
  aggregateNudges,
  createEnvelope,
  deduplicate,
  envelopeId,
  heard,
  Ledger,
  sent,
  staticRunner,
  tick,
} from "../src/index.js";

const content = { sender: "a", recipient: "bc", kind: "k", body: "x" };
const envelope = createEnvelope(content);

test("an id is the SHA-256 that Python's hashlib gives for the documented bytes", () => {
  const given = {
    sender: "Zoë",
    recipient: "代理",
    kind: "result",
    body: "done ✓ 🎉",
    epoch: 2 ** 32,
  };
  expect(envelopeId(given)).toBe(
    "adde695c1bb2e7cf3921ab1f893efdf582fa7b781c25be0e2a356347a8441620",
  );
});

test("any change of content or epoch changes the id, and nothing else does", () => {
  const bodies = ["costarring", "liquid", "\ud800", "\ud801", "\ufffd", "é", "e\u0301", ""];
  const changes = [
    {},
    { sender: "ab", recipient: "c" },
    { kind: "K" },
    { epoch: 1 },
    { epoch: -1 },
  ];
  const ids = [...changes, ...bodies.map((body) => ({ body }))].map((one) =>
    envelopeId({ ...content, ...one }),
  );
  expect(new Set(ids).size).toBe(ids.length);
  expect(createEnvelope({ ...content, epoch: 0, inReplyTo: "y" })).toEqual({
    ...envelope,
    inReplyTo: "y",
  });
  expect(() => envelopeId({ ...content, epoch: 0.5 })).toThrow("integer");
});

test("a ledger admits an id once, and is itself never changed", () => {
  const first = new Ledger(["a", "a"]);
  const { ledger: second, admitted } = first.admit({ id: "b" });
  expect([admitted, second.admit({ id: "b" })]).toEqual([{ id: "b" }, { ledger: second }]);
  const fork = first.admit({ id: "c" }).ledger;
  const third = second.admit({ id: "d" }).ledger;
  expect([first, second, fork, third].map((ledger) => [...ledger].join(""))).toEqual([
    "a",
    "ab",
    "ac",
    "abd",
  ]);
  expect([first.has("b"), second.has("c"), fork.has("b"), second.has("d"), third.size]).toEqual([
    false,
    false,
    false,
    false,
    3,
  ]);
  expect(first.admit({ id: "b" }).admitted).toBeDefined();
});

test("a batch keeps the first of each id, in order", () => {
  const b = { id: "b", attempt: 1 };
  const a = { id: "a", attempt: 1 };
  expect(deduplicate([b, a, { id: "b", attempt: 2 }])).toEqual([b, a]);
});

/** Ticks each second, and gives the actions with their times. */
function timeline(speaksAt = []) {
  let state = sent(envelope, 0);
  let current = envelope;
  const actions = [];
  for (let second = 1; second <= 1200; second++) {
    if (speaksAt.includes(second)) state = heard(state, second * 1000);
    const { action, state: next } = tick(state, current, second * 1000);
    state = next;
    current = action.envelope ?? current;
    if (action.type !== "noop") actions.push(`${action.type} ${second}`);
  }
  expect([current.id, current.attempt, state.type]).toEqual([envelope.id, 3, "abandoned"]);
  return actions;
}

test("silence leads to two redeliveries, one nudge, and giving up", () => {
  expect(timeline()).toEqual(["redeliver 120", "redeliver 240", "nudge 360", "abandon 660"]);
});

test("a sign of life restarts the clock, and gives back no retry", () => {
  expect(timeline([100, 500])).toEqual([
    "redeliver 220",
    "redeliver 340",
    "nudge 460",
    "nudge 620",
    "abandon 920",
  ]);
});

test("one very late tick gives up at once", () => {
  expect(tick(sent(envelope, 0), envelope, 300_000).action).toEqual({
    type: "abandon",
    recipient: "bc",
  });
});

test.each([acknowledged(sent(envelope, 0)), { type: "abandoned" }])(
  "nothing leaves the state %j",
  (state) => {
    expect([heard(state, 1), acknowledged(state)]).toEqual([state, state]);
    expect(tick(state, envelope, 1e9)).toEqual({ state, action: { type: "noop" } });
  },
);

test("nudges are gathered into one, for the silent alone", () => {
  const silent = { type: "silent", since: 0, attempt: 3 };
  const working = { type: "working", since: 0 };
  const members = Object.entries({ c: silent, b: working, a: silent });
  expect(aggregateNudges(members)).toMatchObject({
    recipient: "c, a",
    text: expect.stringContaining("2 recipients"),
  });
  expect(aggregateNudges([["b", working]])).toBeUndefined();
});

test("a static runner ignores what it is asked", async () => {
  const transcript = {
    progress: [{ taskId: "t", phase: "plan", note: "" }],
    outcome: { type: "result", value: 1 },
  };
  const runner = staticRunner(transcript, "cancelled");
  expect([await runner.submit("a"), await runner.submit({}), await runner.cancel("x")]).toEqual([
    transcript,
    transcript,
    "cancelled",
  ]);
});
