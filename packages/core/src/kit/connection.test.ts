import { expect, test, vi } from "vitest";
import { createContext } from "../context.js";
import { ProtoError } from "../errors.js";
import { createMessage } from "../message.js";
import { sleep } from "../timers.js";
import { createConnection } from "./connection.js";

test("the state follows the calls, and what was known of a backend that failed is dropped", async () => {
  const failed = vi.fn();
  const callTool = async ({ name }) => {
    if (name !== "ok") throw new ProtoError(name, "No.");
  };
  const connection = createConnection({ name: "kit", port: { callTool }, failed });
  const states = [connection.state];
  for (const name of ["cancelled", "ok", "not_found", "unavailable", "rate_limited"]) {
    await connection.port.callTool({ name }, createContext()).catch(() => {});
    states.push(connection.state);
  }
  expect(states).toEqual(["idle", "idle", "connected", "connected", "failed", "connected"]);
  expect(failed).toHaveBeenCalledOnce();
  expect(connection.stats()).toMatchObject({ calls: 5, errors: 4, active: 0 });
});

async function* run(_message, { signal }) {
  await sleep(60_000, signal).catch(() => Promise.reject(new Error("The socket went.")));
  yield { type: "end", outcome: "completed" };
}

const firstOf = ({ port }, signal) =>
  port.run(createMessage("Hi"), createContext({ signal }))[Symbol.asyncIterator]().next();

test("a turn ends as cancelled whatever it throws after a cancel", async () => {
  const connection = createConnection({ name: "kit", port: { run } });
  const stop = new AbortController();
  const first = firstOf(connection, stop.signal);
  expect(connection.state).toBe("connecting");
  stop.abort();
  expect((await first).value).toEqual({ type: "end", outcome: "cancelled" });
  expect([connection.state, connection.port.resume]).toEqual(["idle", undefined]);
});

test("closing stops the turns as a shutdown, releases once, and refuses more", async () => {
  const close = vi.fn();
  const connection = createConnection({ name: "kit", port: { run }, close });
  const first = firstOf(connection).catch(({ code }) => code);
  await Promise.all([connection.close(), connection.close()]);
  expect([await first, close.mock.calls.length, connection.state]).toEqual([
    "shutdown",
    1,
    "closed",
  ]);
  await expect(firstOf(connection)).rejects.toThrow('The connection to "kit" is closed.');
});

test("a model's embeddings are counted, and refused once it is closed", async () => {
  const port = { async *generate() {}, embed: async () => ({ vectors: [[1]] }) };
  const connection = createConnection({ name: "kit", port });
  const embed = () => connection.port.embed({ inputs: ["a"] }, createContext());
  expect([await embed(), connection.stats().calls]).toEqual([{ vectors: [[1]] }, 1]);
  await connection.close();
  await expect(embed()).rejects.toMatchObject({ code: "shutdown" });
});

test("a count of tokens is a call, and only one that succeeds changes the state", async () => {
  const countTokens = vi.fn().mockRejectedValueOnce(new ProtoError("not_found", "No such path."));
  const connection = createConnection({ name: "kit", port: { async *generate() {}, countTokens } });
  await expect(connection.port.countTokens({ turns: [] }, createContext())).rejects.toThrow();
  expect([connection.stats().calls, connection.state]).toEqual([1, "idle"]);
  await connection.port.countTokens({ turns: [] }, createContext());
  expect(connection.state).toBe("connected");
});
