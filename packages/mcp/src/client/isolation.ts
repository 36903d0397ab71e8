import type { Context, Json, JsonObject, PeerSession } from "@proto/core";
import type { Settings } from "../config.js";
import { type Declared, declaredForAll, declarer, digestOf } from "./capabilities.js";
import { LogReaders } from "./log-readers.js";
import { partyOf } from "./requester.js";

/** Which of a backend's links a call goes by. Calls with the same `key` share one. */
export interface Seat {
  key: string;
  /**
   * Whom the link is for. A `spare` one has only been asked for lists, so it can become anyone's.
   * A `lane` is one of a client's, on which only calls that ask nothing overlap.
   */
  use: "spare" | "common" | "session" | "conversation" | "lane";
  /** Whose credentials it uses. Without it, the backend's own. */
  caller?: string;
  /** The caller whose share of the backend's links it takes. */
  owner: string;
  /** The same for all seats whose servers are started or addressed alike. */
  setup: string;
  capabilities: JsonObject;
  /** The session whose own it is. */
  session?: PeerSession;
  /** Aborts when the caller whose own it is loses its key. */
  revoked?: AbortSignal;
  roots?: Json;
  /** What the server is told of the caller, whose own the link then is. */
  headers?: Context["headers"];
  /** Where its lists come from until it has a link. */
  spare?: Seat;
  /** The common seat that this party had until it asked for log lines. */
  former?: { seat: Seat; party: string };
}

/**
 * Decides who shares a link. A server keeps state, and offers tools by what its client declares, so
 * callers do not share one, nor do sets of capabilities. And a legacy server does not say whom it is
 * asking, so by default a party that can be asked shares with nobody.
 */
export class Seating {
  readonly #settings: Settings;
  readonly #spawns: boolean;
  readonly #isModern: () => boolean;
  readonly #declaredFor: (context: Context) => Declared;
  readonly #logReaders = new LogReaders();

  constructor(settings: Settings, spawns: boolean, isModern: () => boolean) {
    this.#settings = settings;
    this.#spawns = spawns;
    this.#isModern = isModern;
    this.#declaredFor = declarer(settings.roots ?? false);
  }

  /** The seat for a call. `roots` are those of a client that has no session. */
  take(context: Context, roots?: Json): Seat {
    this.#logReaders.note(context);
    return this.#seat(context, this.#logReaders.has(context), roots);
  }

  /** The seat that a caller has now. */
  of(context: Context): Seat {
    return this.#seat(context, this.#logReaders.has(context));
  }

  /** The seats that it has, or may yet take, and a way to tell which of them it has. */
  allOf(context: Context): { seats: Seat[]; current(): Seat } {
    const plain = this.#seat(context, false);
    const withLogs = this.#seat(context, true);
    const current = () => (this.#logReaders.has(context) ? withLogs : plain);
    return { seats: [plain, withLogs], current };
  }

  #seat(context: Context, wantsLogs: boolean, roots?: Json): Seat {
    const { isolation, callers = {}, url } = this.#settings;
    const { id } = context.caller;
    const headers = url ? context.headers : undefined;
    const named = Object.hasOwn(callers, id) ? id : undefined;
    const setup = JSON.stringify([named]);
    if (isolation === "shared") {
      const owner = headers ? id : named;
      const { capabilities } = declaredForAll;
      const key = JSON.stringify([owner]);
      return {
        key,
        use: "common",
        caller: named,
        owner: owner ?? "",
        setup,
        capabilities,
        headers,
      };
    }

    const { capabilities, key: declared } = this.#declaredFor(context);
    const party = partyOf(context);
    const use = this.#useFor(party.kind, capabilities, wantsLogs);
    const whose = use === "common" ? JSON.stringify(id) : party.id;
    const alike = { caller: id, owner: id, setup, capabilities, headers };
    // At a URL, any caller may have a login of its own.
    const credentials = this.#spawns ? setup : JSON.stringify([id]);
    const hasSpare = this.#spawns || use !== "common";
    const hasMoved = use !== "common" && this.#useFor(party.kind, capabilities, false) === "common";
    return {
      ...alike,
      former: hasMoved ? { seat: this.#seat(context, false, roots), party: party.id } : undefined,
      key: `${whose} ${declared} ${roots === undefined ? "" : digestOf(roots)}`,
      use,
      session: use === "session" ? context.peer?.session : undefined,
      revoked: context.peer?.revoked,
      roots,
      spare: hasSpare
        ? { ...alike, key: `spare ${credentials} ${declared}`, use: "spare" }
        : undefined,
    };
  }

  #useFor(
    party: "session" | "conversation" | "client",
    capabilities: JsonObject,
    wantsLogs: boolean,
  ): Seat["use"] {
    const { isolation = "auto" } = this.#settings;
    // A server that is told roots serves nobody with others.
    if (party === "session" && (isolation === "per-session" || capabilities.roots))
      return "session";
    if (isolation === "per-caller") return "common";
    const readsLogs = wantsLogs && this.#spawns && party !== "conversation";
    if (!canBeAsked(capabilities) && !readsLogs) return "common";
    if (party === "session") return "session";
    if (party === "client") return "lane";
    // A modern server asks in the result of the call that it concerns.
    return this.#isModern() ? "common" : "conversation";
  }
}

export function canBeAsked({ elicitation, sampling }: JsonObject): boolean {
  return Boolean(elicitation ?? sampling);
}

/** A client's first lane is the seat itself. */
export function laneOf(seat: Seat, index: number): Seat {
  return index === 0 ? seat : { ...seat, key: `${index} ${seat.key}` };
}
