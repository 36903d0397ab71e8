import { abortable, type Json, type JsonObject, onAbort } from "@proto/core";

interface Input {
  method: string;
  params: JsonObject | undefined;
  signal: AbortSignal;
  resolve(response: Json): void;
  reject(error: unknown): void;
}

type Send = (method: string, params: JsonObject | undefined, signal: AbortSignal) => Promise<Json>;

/** What a call is waiting to be told by a client that it cannot send requests to. */
export class Inputs {
  readonly #open = new Map<string, Input>();
  #forward?: (input: Input) => void;
  #count = 0;

  /** Waits for the response. Aborting `signal` withdraws the request. */
  async add(
    method: string,
    params: JsonObject | undefined,
    signal: AbortSignal,
    id?: string,
  ): Promise<Json> {
    let key = id ?? `input-${++this.#count}`;
    while (this.#open.has(key)) key = `input-${++this.#count}`;
    let input!: Input;
    const response = new Promise<Json>((resolve, reject) => {
      input = { method, params, signal, resolve, reject };
    });
    this.#open.set(key, input);
    this.#forward?.(input);
    try {
      return await abortable(response, signal);
    } finally {
      if (this.#open.get(key) === input) this.#open.delete(key);
    }
  }

  /** A request without a response stays open, to be asked again. Other keys are ignored. */
  answer(responses: JsonObject): void {
    for (const [key, { resolve }] of this.#open) {
      const response = Object.hasOwn(responses, key) ? responses[key] : undefined;
      if (response === undefined) continue;
      this.#open.delete(key);
      resolve(response);
    }
  }

  /** Puts the requests, and those to come, to a legacy client. What is open at `until` stays open. */
  forward(send: Send, until: AbortSignal): void {
    const forward = ({ method, params, signal, resolve, reject }: Input) =>
      void send(method, params, AbortSignal.any([signal, until])).then(resolve, (error) => {
        if (!until.aborted) reject(error);
      });
    this.#forward = forward;
    for (const input of this.#open.values()) forward(input);
    onAbort(until, () => {
      if (this.#forward === forward) this.#forward = undefined;
    });
  }

  /** The `inputRequests` of a result, if any are open. */
  open(): JsonObject | undefined {
    if (this.#open.size === 0) return undefined;
    return Object.fromEntries(
      [...this.#open].map(([key, { method, params = {} }]) => [key, { method, params }]),
    );
  }
}
