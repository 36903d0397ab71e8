import { type Caller, ProtoError, type Redactor } from "@proto/core";
import type { Connected } from "../backends/connected.js";
import type { AskedCall } from "../backends/methods.js";
import { blameFor, describing, hasOwnKey, incidental } from "./blame.js";
import { Doubts } from "./doubts.js";

const maxProblemLength = 2000;
const maxLineLength = 500;

/** What is known of a backend. */
export interface Finding {
  health: "unchecked" | "working" | "failing";
  /** When it was last seen to work or to fail, in milliseconds since the epoch. */
  seenAt?: number;
  problem?: string;
  lastLines?: string[];
}

/** What can show that a failure is over, from the least to the most. From `contact` on, it works. */
const proofs = {
  /** Its command and its files are there. */
  setup: 0,
  /** It has a description, which need not have come from it. */
  description: 1,
  /** Something is at its address. */
  answer: 2,
  /** It has described itself, or shaken hands. */
  contact: 3,
  /** It has done a call or a task. */
  work: 4,
};
export type Proof = keyof typeof proofs;

/** The latest evidence of whether one backend works. A backend that a reload changes starts afresh. */
export class Health {
  readonly #connected: Connected;
  readonly #redactor: Redactor;
  #workedAt?: number;
  #failure?: { problem: string; at: number; needs: Proof; isOfKey: boolean };
  #exit?: { problem: string; at: number; lastLines: string[] };
  #hasSetupFault = false;
  /** Without these, it does not get the benefit of any doubt. */
  #doubts?: Doubts;

  constructor(connected: Connected, redactor: Redactor) {
    this.#connected = connected;
    this.#redactor = redactor;
  }

  get finding(): Finding {
    const failure = this.#failure ?? this.#loss;
    if (!failure)
      return { health: this.#workedAt ? "working" : "unchecked", seenAt: this.#workedAt };
    const lines = this.#exit?.lastLines.map((line) => this.#shown(line, maxLineLength));
    return {
      health: "failing",
      seenAt: failure.at,
      problem: this.#shown(failure.problem, maxProblemLength),
      lastLines: lines?.length ? lines : undefined,
    };
  }

  /** A process or a socket that has gone between calls. */
  get #loss(): { problem: string; at?: number } | undefined {
    const { backend, connection } = this.#connected;
    if (connection?.state !== "failed") return undefined;
    if (this.#exit) return this.#exit;
    // A first call fails its connection even if the mistake was its caller's.
    return this.#workedAt ? { problem: `The connection to "${backend.name}" is lost.` } : undefined;
  }

  /** A call has gone well. */
  worked({ method, context }: AskedCall): void {
    if (context.isCheck || incidental.has(method)) return;
    if (this.#failure?.isOfKey && hasOwnKey(this.#connected, context.caller)) return;
    this.proved("work");
    this.#doubts = new Doubts(context.caller);
  }

  /** A query has been answered. Unless that took a new connection, it may have been from a cache. */
  answered({ method, context }: AskedCall, wasConnected: boolean): void {
    const { connection } = this.#connected;
    if (context.isCheck || !connection || !describing.has(method)) return;
    if (connection.isDescribedOffline) this.proved("description");
    else if (!wasConnected && connection.state === "connected") this.proved("contact");
  }

  failed({ method, context }: AskedCall, error: ProtoError): void {
    if (!context.isCheck) this.failedFor(context.caller, method, error);
  }

  failedFor(caller: Caller, method: string, error: ProtoError): void {
    // Such an agent has no failures but those of its model and its tools.
    if (this.#connected.family === "model") return;
    const blame = blameFor(error, method, caller, this.#connected);
    if (blame === "caller") return;
    if (blame === "unsure" && this.#doubts && !this.#doubts.add(caller)) return;
    this.fail(error, this.#proofAfter(method, error));
  }

  /** It counts as failing until it has given the proof that this `needs`. */
  fail({ message, fault }: ProtoError, needs: Proof): void {
    this.#workedAt = undefined;
    this.#doubts = undefined;
    this.#failure = { problem: message, at: Date.now(), needs, isOfKey: fault === "key" };
  }

  proved(proof: Proof): void {
    if (this.#failure && proofs[proof] < proofs[this.#failure.needs]) return;
    this.#failure = undefined;
    if (proofs[proof] < proofs.contact) return;
    this.#workedAt = Date.now();
    // An agent that answers may never have done a task.
    if (this.#connected.backend.kind !== "agent") this.#doubts ??= new Doubts();
    this.#exit = undefined;
    this.#hasSetupFault = false;
  }

  /** Looks for what plainly keeps it from working, such as a missing command, and gives that. */
  async checkSetup(): Promise<ProtoError | undefined> {
    try {
      await this.#connected.connection?.check?.();
      // The calls that have failed meanwhile did so for the same reason.
      if (this.#hasSetupFault) this.forget();
      return undefined;
    } catch (thrown) {
      const fault = ProtoError.from(thrown);
      this.#hasSetupFault = true;
      this.fail(fault, "setup");
      return fault;
    }
  }

  /** One of its processes has ended. `lastLines` may still grow. */
  exited({ message }: ProtoError, lastLines: string[], wasStopped: boolean): void {
    // One that was stopped for hanging may have said why it hung.
    if (wasStopped && !this.#failure) return;
    this.#exit = { problem: message, at: Date.now(), lastLines };
  }

  forget(): void {
    this.#workedAt = undefined;
    this.#doubts = undefined;
    this.#failure = undefined;
    this.#exit = undefined;
    this.#hasSetupFault = false;
  }

  #proofAfter(method: string, { code, fault }: ProtoError): Proof {
    const { backend, connection } = this.#connected;
    if (describing.has(method)) return "description";
    if (!connection || backend.kind === "model") return "work";
    if (fault === "key" && connection.isDescribedOffline) return "work";
    // An agent that fails its tasks, as for want of a login, still describes itself.
    const hasAnswered = connection.state === "connected" && code !== "unavailable";
    return backend.kind === "agent" && hasAnswered && code !== "timeout" ? "work" : "answer";
  }

  /** It is cut only once it is redacted, since half a secret would not be found. */
  #shown(text: string, maxLength: number): string {
    const redacted = this.#redactor.text(text);
    return redacted.length > maxLength ? `${redacted.slice(0, maxLength - 1)}…` : redacted;
  }
}
