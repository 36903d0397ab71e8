import { FairTable, type JsonObject } from "@proto/core";
import { digestOf } from "./capabilities.js";
import type { Seat } from "./isolation.js";

/** A tool is `quiet` once it has finished without a question, until it was open when an unnamed one came. */
export type Habit = "quiet" | "asks";

/** What is known of one tool, prompt or method. */
export interface Subject {
  readonly key: string;
  habit(): Habit | undefined;
  seen(habit: Habit): void;
}

/** Remembers which of a backend's tools ask questions. */
export class Habits {
  readonly #known = new FairTable<Habit>({ what: "known tools", capacity: 10_000 });

  /** A server asks only what its client has declared, so that is part of what is known. */
  of({ owner, setup, capabilities }: Seat, method: string, { name }: JsonObject): Subject {
    const { elicitation = null, sampling = null } = capabilities;
    const key = digestOf([setup, elicitation, sampling, method, name ?? null]);
    const habit = () => this.#known.peek(key);
    return {
      key,
      habit,
      seen: (seen) => {
        if (habit() !== "asks" && habit() !== seen) this.#known.add(key, owner, seen);
      },
    };
  }
}
