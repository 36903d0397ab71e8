import type { Context, Json } from "@proto/core";
import type { Replies } from "../from-wire.js";
import type { Plan } from "../team/plan.js";
import type { TeamPorts } from "./backends.js";
import type { Sidecars } from "./sidecar.js";
import type { Transcript } from "./transcript.js";

/** What is stored with a conversation. */
export type State = {
  /** That of the plan that the rest was made by. */
  lineup: string;
  /** AutoGen's own, as of the last turn that completed. */
  team?: Json;
  replies: Replies;
  /** By member, what that agent stored. */
  members: Record<string, Json>;
  /** The member of a swarm that handed off to the caller, and so gets the next message. */
  waiting?: string;
};

/** What a turn is run with. */
export interface Team {
  name: string;
  plan: Plan;
  ports: TeamPorts;
  sidecars: Sidecars;
  /** Where its code runs. */
  cwd?: string;
  /** This team, after those that it is working for. */
  teams: Json[];
}

/** What the sidecar's calls have in common during one turn. */
export interface TurnScope extends Team {
  transcript: Transcript;
  /** The caller's, less what is only for the team itself. It aborts when the turn ends. */
  context: Context;
  conversation: NonNullable<Context["conversation"]>;
  state: State;
}
