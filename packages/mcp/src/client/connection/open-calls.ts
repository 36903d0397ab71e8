import { setTimeout as sleep } from "node:timers/promises";
import { InFlightMap } from "@proto/core";
import type { OpenCall } from "../transport/transport.js";

/** How long a question waits for the calls that did not cause it to finish. */
const hold = { steps: 10, stepMs: 25 };

/** The calls in flight on one link, by their progress tokens. */
export class OpenCalls {
  readonly #calls = new InFlightMap<number, OpenCall>();
  #nextToken = 1;

  add(call: OpenCall): number {
    this.#calls.set(this.#nextToken, call);
    return this.#nextToken++;
  }

  get(token: number): OpenCall | undefined {
    return this.#calls.get(token);
  }

  delete(token: number): void {
    this.#calls.take(token);
  }

  all(): OpenCall[] {
    return this.#calls.values();
  }

  /** Those of `calls` on which the caller can still be asked something. */
  askable(calls = this.all()): OpenCall[] {
    return calls.filter(
      ({ isInteractive, isOver, context }) => isInteractive && !isOver && !context.signal.aborted,
    );
  }

  /**
   * Which of one party's calls a question is put on. Any of them reaches that party, but a call
   * is timed and may be cancelled, so the one that is waiting for the answer is the best.
   */
  async carrier(suspects: OpenCall[]): Promise<OpenCall | undefined> {
    for (let step = 0; step < hold.steps && this.askable(suspects).length > 1; step++) {
      await sleep(hold.stepMs);
    }
    const left = this.askable(suspects);
    return left.findLast(({ answering }) => answering === 0) ?? left.at(-1);
  }
}
