import { expect, test, vi } from "vitest";
import { request, standIn } from "./support.js";

test.each([
  ["default", ["initialize", "apply_flag_settings"], 0],
  ["plan", ["initialize", "apply_flag_settings"], 0],
  ["acceptEdits", ["initialize", "apply_flag_settings", "set_permission_mode"], 1],
  ["", ["initialize", "apply_flag_settings", "set_permission_mode"], 0],
])("a process that starts in the mode %j is sent %j", async (MODE, requests, warnings) => {
  const { play, heard } = standIn({ env: { MODE } });
  const warn = vi.fn();
  expect((await play([], { warn })).ending.outcome).toBe("completed");
  expect(heard("control_request").map(({ request }) => request.subtype)).toEqual(requests);
  expect(warn).toHaveBeenCalledTimes(warnings);
});

test.each(["initialize", "apply_flag_settings", "set_permission_mode"])(
  "a process that refuses %s never gets the prompt",
  async (REFUSE) => {
    const { play, heard } = standIn({ env: { MODE: "acceptEdits", REFUSE } });
    const { ending } = await play([]);
    expect(ending.error).toMatchObject({
      code: "backend_failed",
      message: `"coder" refused ${REFUSE}: No.`,
    });
    expect(heard("user")).toEqual([]);
  },
);

test.each([
  ["acceptEdits", {}, 1],
  ["brandNew", {}, 1],
  ["plan", {}, 0],
  ["bypassPermissions", { skipPermissions: true }, 0],
])("a turn that goes into %s with %j is switched back %i times", async (mode, config, times) => {
  const { play, heard } = standIn(config);
  const warn = vi.fn();
  await play([{ type: "system", subtype: "status", permissionMode: mode }], { warn });
  const switches = heard("control_request")
    .map(({ request }) => request)
    .filter(({ subtype }) => subtype === "set_permission_mode");
  expect(switches).toEqual(Array(times).fill({ subtype: "set_permission_mode", mode: "default" }));
  expect(warn).toHaveBeenCalledTimes(times);
});

test.each([
  ["default", undefined],
  ["plan", undefined],
  ["dontAsk", undefined],
  ["acceptEdits", "ask"],
  ["brandNew", "ask"],
  [undefined, "ask"],
])("the hook's decision on a call in the mode %s is %s", async (permission_mode, decision) => {
  const { play, heard } = standIn();
  await play([request({ subtype: "hook_callback", input: { permission_mode } }), "read"]);
  const [{ response }] = heard("control_response");
  expect(response.response.hookSpecificOutput?.permissionDecision).toBe(decision);
});
