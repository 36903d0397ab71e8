import { type AgentBackend, isFinished, type Peer, ProtoError } from "@proto/core";
import { readTrace, validate } from "@proto/wire";
import { fromCreation, keep } from "../from-wire.js";
import { type Creation, creationSchema, uuid } from "../wire.js";
import { findAgent } from "./agents.js";
import { type Call, readBody } from "./call.js";
import type { Run } from "./run.js";
import {
  changing,
  findThread,
  newThread,
  readThread,
  saveThread,
  type Thread,
  tasksOf,
} from "./thread-store.js";

const peer: Peer = {
  protocol: "agntcy",
  capabilities: {},
  request: () =>
    Promise.reject(new ProtoError("unsupported", "An Agent Connect caller takes no requests.")),
  notify() {},
};

export function noRollback(): ProtoError {
  return new ProtoError(
    "unsupported",
    'What an agent has done cannot be rolled back. Use "interrupt".',
  );
}

/** Whatever is to be refused is refused before anything is cancelled or stored. */
export async function startRun(call: Call): Promise<Run> {
  const creation = await readBody(call, creationSchema);
  if (creation.multitask_strategy === "rollback") throw noRollback();
  if (creation.after_seconds) {
    throw new ProtoError("unsupported", "Runs are not scheduled. Leave out after_seconds.");
  }
  if (creation.webhook) call.webhooks.check(creation.webhook);
  const { thread: id } = call.params;
  if (id === undefined) return begin(call, creation, findAgent(call, creation.agent_id));

  return changing(call, id, async () => {
    const thread =
      creation.if_not_exists === "create"
        ? ((await findThread(call, id)) ?? (await newThread(call, validate(uuid, id, "thread_id"))))
        : await readThread(call);
    const agent = findAgent(call, creation.agent_id ?? thread.agent);
    if (agent.name !== (thread.agent ?? agent.name)) {
      throw new ProtoError(
        "conflict",
        `This thread is with "${thread.agent}", and no other agent has its history.`,
      );
    }
    await makeRoom(call, thread, creation.multitask_strategy ?? "reject");
    return begin(call, creation, agent, await saveThread(call, { ...thread, agent: agent.name }));
  });
}

async function makeRoom(call: Call, thread: Thread, strategy: string): Promise<void> {
  // The task engine queues the turns of a conversation by itself.
  if (strategy === "enqueue") return;
  const unfinished = (await tasksOf(call, thread)).filter(({ state }) => !isFinished(state));
  // The last first, or a run that is queued would start when the one before it is cancelled.
  for (const { id } of unfinished.reverse()) {
    if (strategy === "reject") {
      const message = `Run ${id} on this thread has not ended. Wait for it, or set multitask_strategy to enqueue or interrupt.`;
      throw new ProtoError("conflict", message);
    }
    await call.tasks.cancel(id, call.caller);
  }
}

async function begin(
  call: Call,
  creation: Creation,
  agent: AgentBackend,
  thread?: Thread,
): Promise<Run> {
  const { tasks, caller, request } = call;
  const { native, ...given } = fromCreation(creation);
  const message = { ...given, ...keep({ ...native?.agntcy, $thread: thread?.id }) };
  const task = await tasks.start({
    agent,
    message,
    caller,
    peer,
    distinct: true,
    conversationId: thread?.conversationId,
    trace: readTrace(request.header),
    // The caller is a program, and a model may be writing its answers.
    attended: false,
  });
  if (creation.webhook) {
    await call.webhooks.add(task, caller, creation.webhook).catch(async (error) => {
      // The caller is told that it failed, and may send it again.
      await tasks.cancel(task.id, caller);
      throw error;
    });
  }
  return { task, message };
}
