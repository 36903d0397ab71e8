/** Pauses a source that is a loop and not a stream: the loop awaits `opened` before each step. */
export class Gate {
  /** There is none while nobody has paused it. */
  opened?: Promise<void>;
  #pauses = 0;
  #open?: () => void;

  /** As a `Channel` takes it. The gate opens when all who paused it have called what they got. */
  readonly pause = (): (() => void) => {
    if (this.#pauses++ === 0) this.opened = new Promise((resolve) => (this.#open = resolve));
    let isPaused = true;
    return () => {
      if (isPaused && --this.#pauses === 0) {
        this.opened = undefined;
        this.#open?.();
      }
      isPaused = false;
    };
  };
}
