import { type Caller, type PushPolicy, stringifyJson, type Task, type Tasks } from "@proto/core";
import { Deliveries, type Delivery, type Serving } from "@proto/tasks";
import { WebhookClient } from "@proto/wire";
import { readRun } from "./run-store.js";
import { RunView } from "./run-view.js";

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
    const view = new RunView(await readRun({ tasks, caller }, taskId));
    for await (const event of tasks.follow(taskId, caller, { signal })) {
      const before = view.status;
      view.apply(event);
      if (event.seq <= after || view.status === before) continue;
      await this.#client.deliver(url, headers, stringifyJson(view.snapshot()), delivery);
      if (view.ending || !(await delivery.isWanted())) return;
      await delivery.heard(event.seq);
    }
    // The run has more to tell, which is left for the next server.
    signal.throwIfAborted();
  }
}
