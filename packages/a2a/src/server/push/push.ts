import { type Caller, ProtoError, type PushPolicy, stringifyJson } from "@proto/core";
import { Deliveries, type Serving } from "@proto/tasks";
import { WebhookClient } from "@proto/wire";
import type { Webhook } from "../../wire.js";
import type { Call } from "../call.js";
import { deliver, type Subscription } from "./delivery.js";

const maxPerTask = 10;

type Config = Subscription["config"];

/** The webhooks of a server's tasks: stored, and each told of its task's events in order. */
export class Push {
  readonly #client: WebhookClient;
  readonly #deliveries: Deliveries<Subscription>;

  constructor(serving: Serving, policy: PushPolicy | undefined) {
    this.#client = new WebhookClient(policy);
    this.#deliveries = new Deliveries(serving, "a2a", (subscription, delivery) =>
      deliver(subscription, delivery, serving.tasks, this.#client),
    );
  }

  /** Throws `invalid_request` for a webhook that the policy plainly rules out. */
  check({ url }: Webhook): void {
    this.#client.check(url);
  }

  /** Stores a webhook, which is to hear of the events after number `after`. */
  add({ caller, agent, version }: Call, config: Config, after: number): Promise<void> {
    this.check(config);
    const start = { taskId: config.taskId, id: config.id, after };
    return this.#deliveries.add(start, { config, caller, agent: agent.name, version }, (others) => {
      const earlier = others.find((other) => other.config.id === config.id)?.config;
      if (earlier) return stringifyJson(earlier) !== stringifyJson(config);
      if (others.length < maxPerTask) return true;
      const message = `A task has at most ${maxPerTask} push notification configs.`;
      throw new ProtoError("invalid_request", message);
    });
  }

  /** The caller's own, by their ids. */
  async list(caller: Caller, taskId: string): Promise<Config[]> {
    const configs = (await this.#deliveries.list(caller, taskId)).map(({ config }) => config);
    return configs.sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  remove(caller: Caller, taskId: string, id: string): Promise<void> {
    return this.#deliveries.remove(caller, taskId, id);
  }

  resume(): Promise<void> {
    return this.#deliveries.resume();
  }

  async close(): Promise<void> {
    await this.#deliveries.close();
    this.#client.close();
  }
}
