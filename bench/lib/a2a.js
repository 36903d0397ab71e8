import assert from "node:assert/strict";

/** Sends one A2A 1.0 call over JSON-RPC, and gives the body of its response. */
export async function sendA2a(pool, agent, method, params, headers) {
  const { body } = await pool.request({
    method: "POST",
    path: `/a2a/${agent}/`,
    headers: { "content-type": "application/json", "a2a-version": "1.0", ...headers },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
  });
  return body;
}

export async function callA2a(...call) {
  const { result, error } = await (await sendA2a(...call)).json();
  assert.equal(error, undefined, error?.message);
  return result;
}

/** Sends text as a new task, and gives the body of the reply once that has completed. */
export async function sendText(pool, agent, text, method = "SendMessage") {
  const message = { messageId: crypto.randomUUID(), role: "ROLE_USER", parts: [{ text }] };
  const reply = await (await sendA2a(pool, agent, method, { message })).text();
  assert.ok(reply.includes("TASK_STATE_COMPLETED"), reply.slice(0, 500));
  return reply;
}
