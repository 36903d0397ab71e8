import { stableId } from "@proto/wire";

/** How much of a reply has been passed on, in few enough bytes to store with each piece. */
export type Mark = { length: number; digest: string };

/** Turns snapshots of a reply into the pieces that are new, whichever snapshots were missed. */
export class Reply {
  /** What has been passed on. After a restart only its mark is known, until a snapshot fits that. */
  text = "";
  mark: Mark;

  constructor(mark: Mark = { length: 0, digest: stableId("") }) {
    this.mark = mark;
  }

  isContinuedBy(snapshot: string): boolean {
    return stableId(snapshot.slice(0, this.mark.length)) === this.mark.digest;
  }

  /** A stream cannot take text back, so a reply that starts over does so in a new paragraph. */
  advance(snapshot: string): string {
    if (this.text.startsWith(snapshot)) return "";
    const piece = this.isContinuedBy(snapshot)
      ? snapshot.slice(this.mark.length)
      : `\n\n${snapshot}`;
    this.text = snapshot;
    this.mark = { length: snapshot.length, digest: stableId(snapshot) };
    return piece;
  }
}
