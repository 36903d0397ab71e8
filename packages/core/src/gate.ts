import { countUsers } from "./count-users.js";

/** Pauses a source that is a loop and not a stream: the loop awaits `opened` before each step. */
export class Gate {
  /** There is none while nobody has paused it. */
  opened?: Promise<void>;
  #open?: () => void;

  /** As a `Channel` takes it. The gate opens when all who paused it have called what they got. */
  readonly pause = countUsers({
    first: () => (this.opened = new Promise((resolve) => (this.#open = resolve))),
    last: () => {
      this.opened = undefined;
      this.#open?.();
    },
  });
}
