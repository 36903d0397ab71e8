import { expect, test } from "vitest";
import { lab, on } from "./lab.js";

const keyOf = (id) => `${id}-0123456789abcdef0123`;

test.each(["operator", "caller"])(
  "a detached call that waits for the %s's approval gives its task, and later its result",
  async (approvals) => {
    let runs = 0;
    const keys = { ann: { key: keyOf("ann") }, root: { key: keyOf("root"), admin: true } };
    const tools = { files: on({ approve: ["work"], approvals }) };
    const { gateway, get } = await lab({ auth: { keys }, tools }, () => `run ${++runs}`);
    const post = async (id, path, body) => {
      const init = {
        method: "POST",
        headers: { "x-api-key": keyOf(id) },
        body: JSON.stringify(body),
      };
      return (await gateway.fetch(new Request(`http://localhost/console/api${path}`, init))).text();
    };
    const call = async (id, body) => {
      const text = await post(id, "/backends/files/call", { tool: "work", ...body });
      return JSON.parse([...text.matchAll(/^data: (.*)$/gm)].at(-1)[1]);
    };

    const held = await call("ann", { detach: true });
    expect(held).toEqual({ type: "held", taskId: expect.any(String) });
    const { taskId } = held;
    const { question } = await (await get(`/console/api/tasks/${taskId}`, keyOf("root"))).json();
    expect(runs).toBe(0);
    const answer = { kind: "option", optionId: "allow" };
    await post("root", `/tasks/${taskId}/answer`, { questionId: question.id, answer });

    expect(await call("root", { taskId })).toMatchObject({ error: { code: "not_found" } });
    expect(await call("ann", { taskId })).toMatchObject({ parts: [{ text: "run 1" }] });
    const next = await call("ann", { detach: true });
    expect(next.type).toBe("held");
    expect(next.taskId).not.toBe(taskId);
    expect(runs).toBe(1);
  },
);
