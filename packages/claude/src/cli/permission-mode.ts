// Claude Code asks for permission only in some of its modes. A wrapper script can start it in
// another, a hook or a skill can switch it in mid-turn, and a subagent can have a mode of its own.
// Switching it back when we hear of that is too late, since it does not wait for us. So the mode is
// settled before the prompt is sent, and after that each tool call waits for our PreToolUse hook.

import type { Context, JsonObject } from "@proto/core";
import { objectOf } from "@proto/core/internal";
import type { Process } from "./process.js";

/** The permission modes in which nothing is changed unasked: `plan` only after `askWhilePlanning`. */
const askingModes: unknown[] = ["default", "plan"];

const switchBack = { subtype: "set_permission_mode", mode: "default" };

// The model can enter plan mode unasked, and there auto mode's classifier would answer in our place.
// This request adds to what the command has in `--settings`. A second such flag would replace it.
const askWhilePlanning = {
  subtype: "apply_flag_settings",
  settings: { useAutoModeDuringPlan: false },
};

/** Registers the hook, and resolves once the process is in a mode that asks. */
export async function startAsking(child: Process, context: Context): Promise<void> {
  const hooks = { PreToolUse: [{ hookCallbackIds: ["check-mode"] }] };
  const { current_permission_mode: mode } = await child.request({ subtype: "initialize", hooks });
  await child.request(askWhilePlanning);
  if (askingModes.includes(mode)) return;
  // A version that does not say its mode is switched all the same.
  if (typeof mode === "string") warnOfMode(mode, context);
  await child.request(switchBack);
}

/** Switches the mode back if a `system` line reports one that does not ask. */
export function keepAsking(child: Process, { permissionMode }: JsonObject, context: Context): void {
  if (typeof permissionMode !== "string" || askingModes.includes(permissionMode)) return;
  child.control(switchBack);
  warnOfMode(permissionMode, context);
}

/** The hook's response: a call in a mode that might not ask is put to us as a permission request. */
export function checkToolCall({ input }: JsonObject): JsonObject {
  const mode = objectOf(input).permission_mode;
  // "dontAsk" refuses whatever would need asking, so forcing a question would refuse reading too.
  if (askingModes.includes(mode) || mode === "dontAsk") return {};
  return { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "ask" } };
}

function warnOfMode(mode: string, { warn }: Context): void {
  const message = `Claude Code went into the mode "${mode}", which may skip permission requests, and is switched back.`;
  warn({ feature: "mode", message });
}
