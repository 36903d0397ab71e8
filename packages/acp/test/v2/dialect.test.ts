import { expect, test } from "vitest";
import { v2Client, v2Server } from "../../src/v2/index.js";
import { schemaFaults } from "./schema.js";
import { chunk, idle, info, state, text } from "./support.js";

// What no SDK and no engine would send, or would let a test see.

/** A dialect with the test at both of its ends. */
function between(wrap) {
  const toPeer = [];
  const toEngine = [];
  let listener;
  const duplex = wrap({ listen: (given) => (listener = given), send: (f) => toPeer.push(f) }, {});
  duplex.listen({ frame: (frame) => toEngine.push(frame) });
  const encode = (f) => (typeof f === "string" ? f : JSON.stringify({ jsonrpc: "2.0", ...f }));
  /** Sends a frame, and gives the frames that come out at the other end. */
  const through = (send, out) => (frame) => {
    const from = out.length;
    send(encode(frame));
    return out.slice(from).map((one) => (typeof frame === "string" ? one : JSON.parse(one)));
  };
  const peer = through((frame) => listener.frame(frame), toEngine);
  return { peer, engine: through(duplex.send, toPeer), toPeer, toEngine };
}

const v1Hello = { id: 1, method: "initialize", params: { protocolVersion: 1 } };
const update = (update) => ({ method: "session/update", params: { sessionId: "s", update } });
const prompt = { id: 2, method: "session/prompt", params: { sessionId: "s", prompt: [text("a")] } };
const oddly = '{ "jsonrpc":"2.0", "method":"session/update", "params":{"n":1.0} }';

function speaking() {
  const ends = between(v2Client);
  ends.engine(v1Hello);
  const capabilities = { session: { mcp: { acp: {} } } };
  ends.peer({ id: 1, result: { protocolVersion: 2, info, capabilities } });
  return ends;
}

function accepting() {
  const ends = between(v2Server);
  ends.peer({ ...v1Hello, params: { protocolVersion: 2, info } });
  ends.engine({ id: 1, result: { protocolVersion: 1 } });
  return ends;
}

test("a v1 client's frames pass as they are", () => {
  const { peer, engine } = between(v2Server);
  peer(v1Hello);
  expect([peer(oddly), engine(oddly)]).toEqual([[oddly], [oddly]]);
});

const v1Answer = { result: { protocolVersion: 1, agentCapabilities: {} } };
const refusal = (code) => ({ error: { code, message: "No." } });

test.each([
  ["refuses v2", refusal(-32022), v1Answer, v1Answer],
  ["refuses v2's fields", refusal(-32602), v1Answer, v1Answer],
  ["refuses a second handshake", v1Answer, refusal(-32600), v1Answer],
  ["refuses both versions", refusal(-32022), refusal(-32603), refusal(-32603)],
  [
    "only says 2",
    { result: { ...v1Answer.result, protocolVersion: 2 } },
    refusal(-32600),
    v1Answer,
  ],
])("an agent that %s is asked again in v1", (_, first, second, outcome) => {
  const { peer, engine, toPeer } = between(v2Client);
  engine(v1Hello);
  expect(peer({ id: 1, ...first })).toEqual([]);
  expect(JSON.parse(toPeer[1])).toMatchObject(v1Hello);
  expect(peer({ id: 1, ...second })).toMatchObject([outcome]);
  expect([peer(oddly), engine(oddly)]).toEqual([[oddly], [oddly]]);
});

test.each([speaking, accepting])("bad frames reach the engine as they are", (start) => {
  const { peer } = start();
  for (const bad of ["log line", "[]", '{"id":1}', '{"jsonrpc":"2.0","method":"m","params":1}'])
    expect(peer(bad)).toEqual([bad]);
});

test("MCP over ACP is offered, and its calls and their cancels pass", () => {
  const { peer, engine, toPeer, toEngine } = speaking();
  expect(JSON.parse(toEngine[0]).result.agentCapabilities.mcpCapabilities.acp).toBe(true);
  const lent = { type: "acp", name: "lent", serverId: "1" };
  const mcpServers = [lent, { type: "sse", name: "old", url: "http://localhost/", headers: [] }];
  const [opening] = engine({ id: 2, method: "session/new", params: { cwd: "/", mcpServers } });
  expect(opening.params.mcpServers).toEqual([lent]);
  const params = { serverId: "1", requestId: "r", method: "tools/list" };
  const call = { id: 2, method: "mcp/message", params };
  const cancel = { method: "$/cancel_request", params: { requestId: 2 } };
  const reply = { id: 2, result: { result: { tools: [] } } };
  expect([...peer(call), ...peer(cancel), ...engine(reply)]).toMatchObject([call, cancel, reply]);
  expect(schemaFaults(2, toPeer.map(JSON.parse), [call])).toEqual([]);

  const served = accepting();
  const frames = [...served.engine(call), ...served.engine(cancel), ...served.peer(reply)];
  expect(frames).toMatchObject([call, cancel, reply]);
});

test("cancelling a prompt's request cancels its work, even before that was reported", () => {
  const { peer, engine } = speaking();
  peer(update(idle("cancelled")));
  engine(prompt);
  peer({ id: 2, result: { messageId: "u" } });
  const cancel = engine({ method: "$/cancel_request", params: { requestId: 2 } });
  expect(cancel).toMatchObject([{ method: "session/cancel", params: { sessionId: "s" } }]);
  expect(peer(update(idle("cancelled")))).toMatchObject([
    { id: 2, result: { stopReason: "cancelled" } },
  ]);
});

test("output after idle follows the turn's end, and ends no other", () => {
  const { peer, engine } = speaking();
  engine(prompt);
  peer({ id: 2, result: { messageId: "u" } });
  peer(update(state("running")));
  expect(peer(update(idle("end_turn")))).toMatchObject([{ id: 2 }]);
  engine({ ...prompt, id: 3 });
  peer({ id: 3, result: { messageId: "v" } });
  expect(peer(update(chunk("late", "m")))).toMatchObject([update(chunk("late", "m"))]);
  expect(peer(update(idle("end_turn")))).toEqual([]);
});

test("a closed session's turn ends, and its tool calls are forgotten", () => {
  const { peer, engine } = speaking();
  const call = update({ sessionUpdate: "tool_call_update", toolCallId: "t" });
  const announces = () => peer(call)[0].params.update.sessionUpdate === "tool_call";
  engine(prompt);
  expect([announces(), announces()]).toEqual([true, false]);
  engine({ id: 3, method: "session/close", params: { sessionId: "s" } });
  expect(peer({ id: 3, result: {} })).toMatchObject([
    { result: { stopReason: "cancelled" } },
    { id: 3 },
  ]);
  expect(announces()).toBe(true);
});

test("no value in any field makes a dialect throw", () => {
  let seed = 1;
  const pick = (list) => {
    seed = (seed * 48271) % 2147483647;
    return list[seed % list.length];
  };
  const words = `tool_call tool_call_update tool_call_content_chunk terminal_update plan_update plan
    terminal_output_chunk agent_message agent_message_chunk user_message state_update idle error diff
    config_option_update current_mode_update content terminal items select mode command git_patch`;
  const keys = `content toolCallId terminalId messageId state stopReason error plan entries changes
    patch text path oldPath format status title output data command exitStatus configOptions options
    modes subject toolCall mcpServers availableCommands idempotencyKey prompt authMethods env $v2`;
  const values = words.split(/\s+/);
  const names = keys.split(/\s+/);
  const object = (depth) => ({
    ...Object.fromEntries(
      names.filter(() => pick([0, 0, 0, 1])).map((name) => [name, any(depth - 1)]),
    ),
    type: pick(values),
  });
  const any = (depth) =>
    depth > 0 && pick([0, 1])
      ? pick([object, (d) => [object(d), null]])(depth)
      : pick([null, 1, [], { toString: 1 }, pick(values)]);
  const methods = ["new", "resume", "prompt", "set_config_option", "request_permission", "close"];

  for (const { peer, engine } of [speaking(), accepting()]) {
    for (let id = 10; id < 500; id++) {
      const [from, to] = pick([
        [peer, engine],
        [engine, peer],
      ]);
      const params = { ...object(1), sessionId: "s" };
      expect(() => {
        from(update({ ...object(2), sessionUpdate: pick(values) }));
        for (const sent of from({ id, method: `session/${pick(methods)}`, params }))
          to({ id: sent.id, result: object(1) });
      }).not.toThrow();
    }
  }
});
