/** An idle member, and what stopping it would cost. */
export interface Candidate<Member> {
  member: Member;
  holdsState: boolean;
  /** How many members its party has. None, if several parties have used it. */
  owned: number;
  isAbandoned: boolean;
  idleSince: number;
}

/** The party with most members loses its longest idle, but state is lost only if it has to be. */
export function firstToGo<Member>(idle: Candidate<Member>[]): Candidate<Member> | undefined {
  const [first] = idle.toSorted(
    (a, b) =>
      Number(a.holdsState) - Number(b.holdsState) ||
      b.owned - a.owned ||
      Number(b.isAbandoned) - Number(a.isAbandoned) ||
      a.idleSince - b.idleSince,
  );
  return first;
}
