import { budget, FairTable } from "@proto/core";

/** A stream that keeps events for a client that may come back for them. */
export interface Replayable {
  readonly keptBytes: number;
  forget(): void;
}

let streams: FairTable<Replayable> | undefined;

/**
 * Counts what a stream keeps against the room that all streams of the process share. When that is
 * full, the caller who keeps the most loses what is oldest.
 */
export function keepForReplay(key: string, caller: string, stream: Replayable): void {
  streams ??= new FairTable({
    what: "events kept for a resumption",
    capacity: Math.floor(budget().heapBytes / 16),
    sizeOf: ({ keptBytes }) => keptBytes,
    drop: (dropped) => dropped.forget(),
  });
  try {
    streams.add(key, caller, stream);
  } catch {
    stream.forget();
  }
}

export function releaseReplay(key: string): void {
  streams?.delete(key);
}
