import { type Caller, hasCode, stringifyJson, type Tasks } from "@proto/core";
import type { Delivery } from "@proto/tasks";
import type { WebhookClient } from "@proto/wire";
import { legacyTask } from "../../dialects/legacy-json.js";
import type { PushConfig, Version } from "../../wire.js";
import { follow, snapshotOf, statusOf, viewOf } from "../task-view/read.js";

/** It is stored, so a later release must still read every field. */
export type Subscription = {
  config: PushConfig & { id: string };
  caller: Caller;
  agent: string;
  version: Version;
};

/** Tells a webhook of its task's events, in order and at least once, up to the task's ending. */
export async function deliver(
  subscription: Subscription,
  delivery: Delivery,
  tasks: Tasks,
  client: WebhookClient,
): Promise<void> {
  const { config, caller, version } = subscription;
  const { after, signal } = delivery;
  const task = await tasks.get(config.taskId, caller);
  const reader = { tasks, caller };
  const delivered = { ...task, seq: after };
  // It has to know which artifacts there are, to tell a chunk from a new one.
  const view = await viewOf(reader, delivered).catch((error) => {
    if (!hasCode(error, "too_large")) throw error;
    return statusOf(reader, delivered);
  });
  view.dropOutput();
  const send = (body: string | (() => Promise<string>)) =>
    client.deliver(config.url, headersOf(subscription), body, delivery);
  const sendTask = () =>
    send(async () => {
      // Of a task that is too large to send whole, a webhook still has to hear the state.
      const whole = await snapshotOf(reader, task, view).catch((error) => {
        if (!hasCode(error, "too_large")) throw error;
        return view.snapshot(0);
      });
      return stringifyJson(version === "1.0" ? { task: whole } : legacyTask.write(whole));
    });

  // A config that lost the race with its task's ending would otherwise wait for ever.
  if (view.cursor.ending) return void (await sendTask());
  let isBehind = false;
  for await (const event of follow({ tasks, caller, signal }, task.id, view)) {
    const frames = view.apply(event);
    // 0.3 has only the whole task to send, and a webhook that missed an update needs it too. That is
    // too much for every chunk of output, so it goes when the task's state changes.
    if (version === "0.3" || isBehind || event.type === "message") {
      if (!["message", "question", "answer", "end"].includes(event.type)) continue;
      isBehind = !(await sendTask());
    } else {
      for (const frame of frames) isBehind ||= !(await send(stringifyJson(frame)));
      if (isBehind && frames.length > 1 && view.cursor.ending) await sendTask();
    }
    if (view.cursor.ending || !(await delivery.isWanted())) return;
    await delivery.heard(event.seq);
  }
}

function headersOf({ config, version }: Subscription): Record<string, string> {
  const { scheme, credentials } = config.authentication ?? {};
  return {
    "content-type": version === "1.0" ? "application/a2a+json" : "application/json",
    ...(config.token && { "x-a2a-notification-token": config.token }),
    ...(scheme && credentials && { authorization: `${scheme} ${credentials}` }),
  };
}
