import {
  type Caller,
  type PushPolicy,
  stringifyJson,
  type Task,
  TaskCursor,
  type Tasks,
} from "@proto/core";
import { Deliveries, type Delivery, type Serving } from "@proto/tasks";
import { WebhookClient } from "@proto/wire";
import { statusOf, toRun } from "./run.js";
import { isDeleted, withMessage } from "./run-store.js";

/** It is stored, so a later release must still read every field. */
type Subscription = { url: string; caller: Caller; agent: string };

const headers = { "content-type": "application/json" };

/** Posts a run to its webhook at each change of its status, in order and at least once. */
export class Webhooks {
  readonly #tasks: Tasks;
  readonly #client: WebhookClient;
  readonly #deliveries: Deliveries<Subscription>;

  constructor(serving: Serving, policy: PushPolicy | undefined) {
    this.#tasks = serving.tasks;
    this.#client = new WebhookClient(policy);
    this.#deliveries = new Deliveries(serving, "agntcy", (one, delivery) =>
      this.#deliver(one, delivery),
    );
  }

  /** Throws `invalid_request` for a webhook that the policy plainly rules out. */
  check(url: string): void {
    this.#client.check(url);
  }

  add({ id, agent }: Task, caller: Caller, url: string): Promise<void> {
    return this.#deliveries.add({ taskId: id, id: "", after: 0 }, { url, caller, agent });
  }

  resume(): Promise<void> {
    return this.#deliveries.resume();
  }

  async close(): Promise<void> {
    await this.#deliveries.close();
    this.#client.close();
  }

  async #deliver({ url, caller }: Subscription, delivery: Delivery): Promise<void> {
    const { taskId, after, signal } = delivery;
    const tasks = this.#tasks;
    const reader = { tasks, caller };
    const task = await tasks.get(taskId, caller);
    if (await isDeleted(reader, task)) return;
    const cursor = new TaskCursor(taskId);
    await cursor.moveTo(tasks, caller, after);
    // It repeats the request, which may be large, and so is read for each try.
    const body = async () =>
      stringifyJson(toRun(await withMessage(reader, task), statusOf(cursor), cursor.changedAt));
    for await (const event of tasks.follow(taskId, caller, {
      after,
      types: TaskCursor.stateTypes,
      signal,
    })) {
      const before = statusOf(cursor);
      cursor.apply(event);
      if (statusOf(cursor) === before) continue;
      await this.#client.deliver(url, headers, body, delivery);
      if (cursor.ending || !(await delivery.isWanted())) return;
      await delivery.heard(event.seq);
    }
    // The run has more to tell, which is left for the next server.
    signal.throwIfAborted();
  }
}
