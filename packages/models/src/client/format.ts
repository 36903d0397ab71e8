import type {
  Context,
  JsonObject,
  ModelEvent,
  ModelRequest,
  ReasoningPart,
  ToolCallPart,
} from "@proto/core";
import type { Warn } from "../content.js";
import type { State } from "../seal.js";
import type { IdRule } from "./ids.js";

/** The backend that a request is being written for. */
export interface Target {
  warn: Warn;
  /** Whether reasoning with this state came from it. */
  owns(state: State): boolean;
  /** The reasoning that it gave with this call, if that is still remembered. */
  recall(call: ToolCallPart): ReasoningPart[] | undefined;
  /** Each call's id as it takes it, and each result's to match. Ask in the order of the history. */
  ids: { call(id: string): string; result(id: string): string };
}

/** Turns one reply into events. The last two are the usage, if it is known, and the ending. */
export interface ReplyReader {
  /** About how much it has gathered from the frames so far, such as the arguments of calls. */
  readonly gatheredBytes?: number;
  /** One frame of a stream. */
  frame(body: JsonObject): ModelEvent[];
  /** For a format whose reply ends only with its stream. Gives nothing if the reply was cut short. */
  finish?(): ModelEvent[];
  /** A reply that was not streamed. */
  whole(body: JsonObject): ModelEvent[];
}

/** A model API, as it is called. */
export interface CalledFormat {
  /** As in a request's `original`. */
  name: string;
  protocol: string;
  path: string;
  ids: IdRule;
  /** Fields that a translation adds on its own account, and that some models refuse. `a.b` is `b` in `a`. */
  optional: readonly string[];
  /** Writes all but `model`. The request's names and ids are legal, and its reasoning is the target's own. */
  write(request: ModelRequest, warn: Warn): JsonObject;
  /** Makes a caller's own body fit the target: its ids, and whose reasoning it holds. */
  adapt(body: JsonObject, target: Target): JsonObject;
  /** The body of the error that a frame or a whole reply reports. Default: one that has an `error`. */
  errorIn?(body: JsonObject): JsonObject | undefined;
  reader(issuer: string): ReplyReader;
}

export interface ModelCall {
  kind: "generate" | "embed" | "count";
  url: string;
  headers: Record<string, string | undefined>;
  body: JsonObject;
}

/** How a provider departs from the format that it is called in. */
export interface Dialect {
  /** Rewrites each try of a call. It must not change what it is given. */
  call?(call: ModelCall, context: Context): ModelCall | Promise<ModelCall>;
  /**
   * Gives what rewrites one reply into the format: each frame, a whole body, or an error's. It may
   * throw a `ModelError`. `call` is as it was before the rewriting above.
   */
  reader?(
    call: ModelCall,
  ): (body: JsonObject, reply: { status: number; isStream: boolean; event?: string }) => JsonObject;
  /** In place of the format's. */
  ids?: IdRule;
}
