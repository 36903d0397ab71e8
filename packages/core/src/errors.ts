import type { Native } from "./message.js";

/** Why a call failed. The set is closed, so each adapter can map all of it in both directions. */
export type ErrorCode =
  /** The bytes are not the format they claim to be. */
  | "malformed"
  | "invalid_request"
  | "invalid_config"
  | "too_large"
  | "unauthenticated"
  | "forbidden"
  | "not_found"
  /** Valid, but not in the state its subject is in: a finished task, an answered question. */
  | "conflict"
  | "unsupported"
  | "rate_limited"
  | "timeout"
  | "cancelled"
  /** This process is stopping. Unlike a cancel, it says nothing about what the caller wants. */
  | "shutdown"
  /** The backend could not be reached, or went away. */
  | "unavailable"
  /** The backend was reached, and failed or broke its protocol. */
  | "backend_failed"
  | "internal";

/** An error as plain data, to be stored or carried in an event. */
export type Failure = { code: ErrorCode; message: string; native?: Native; retryAfterMs?: number };

/**
 * What a backend's own error puts a failure down to: our `key` or its credit, the `rate` of our
 * calls, or what may be this `request` alone. The first two hold for the next call too. A lack
 * of `access` may be either the key's or this request's, and another backend may not have it.
 */
export type Fault = "key" | "rate" | "request" | "access";

const brand = Symbol.for("@proto/core.ProtoError");

/** The one error type. Its message is written for the caller, and so holds no secret. */
export class ProtoError extends Error {
  override readonly name = "ProtoError";
  readonly code: ErrorCode;
  /** The peer's own error, restored when the caller speaks the same protocol. */
  readonly native?: Native;
  /** The backend may have acted on the call, so trying it elsewhere could repeat an effect. */
  readonly dispatched: boolean;
  /** For bytes that are damaged: the place in them, from 0. */
  readonly offset?: number;
  /** How long it will be before the same call can succeed, if that is known. */
  readonly retryAfterMs?: number;
  /** It is an HTTP error page that is not in the backend's protocol, and so may be a proxy's. */
  readonly isErrorPage: boolean;
  /**
   * It is a tool's answer, thrown so that a route may try another backend or a program tell its code. A
   * protocol that has tool errors gives it as one.
   */
  readonly isAnswer: boolean;
  /** The caller's budget is spent, so neither a retry nor another backend can help. */
  readonly isSpent: boolean;
  readonly fault?: Fault;
  /** Where the message is a backend's own words: its name, and the HTTP status that came with them. */
  readonly source?: { name: string; status?: number };

  constructor(
    code: ErrorCode,
    message: string,
    options?: {
      cause?: unknown;
      native?: Native;
      dispatched?: boolean;
      offset?: number;
      retryAfterMs?: number;
      isErrorPage?: boolean;
      isAnswer?: boolean;
      isSpent?: boolean;
      fault?: Fault;
      source?: { name: string; status?: number };
    },
  ) {
    super(message, options);
    this.code = code;
    this.native = options?.native;
    this.dispatched = options?.dispatched ?? false;
    this.offset = options?.offset;
    this.retryAfterMs = options?.retryAfterMs;
    this.isErrorPage = options?.isErrorPage ?? false;
    this.isAnswer = options?.isAnswer ?? false;
    this.isSpent = options?.isSpent ?? false;
    this.fault = options?.fault;
    this.source = options?.source;
    Object.defineProperty(this, brand, { value: true });
  }

  /** Goes by a global symbol, so that errors from a second installed copy of core match too. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    // biome-ignore lint/complexity/noThisInStatic: a subclass inherits this, and has only its own instances.
    if (this !== ProtoError) return Function.prototype[Symbol.hasInstance].call(this, value);
    return typeof value === "object" && value !== null && brand in value;
  }

  /** Returns a `ProtoError` as it is, and wraps anything else that was thrown under `code`. */
  static from(thrown: unknown, code: ErrorCode = "internal"): ProtoError {
    if (thrown instanceof ProtoError) return thrown;
    if (!(thrown instanceof Error)) return new ProtoError(code, String(thrown), { cause: thrown });
    return new ProtoError(abortCodes.get(thrown.name) ?? code, thrown.message, { cause: thrown });
  }

  /** This error, for a call that had reached its backend. */
  afterDispatch(): ProtoError {
    return this.dispatched ? this : this.with({ dispatched: true });
  }

  /** A copy with some fields changed, which keeps all the others. */
  with(
    changes: Partial<
      Pick<
        ProtoError,
        "code" | "message" | "native" | "dispatched" | "isAnswer" | "fault" | "source"
      >
    >,
  ) {
    const { code = this.code, message = this.message, ...others } = changes;
    const { native, dispatched, offset, retryAfterMs, isErrorPage, isAnswer, isSpent, fault } =
      this;
    const kept = {
      native,
      dispatched,
      offset,
      retryAfterMs,
      isErrorPage,
      isAnswer,
      isSpent,
      fault,
      source: this.source,
    };
    return new ProtoError(code, message, { cause: this, ...kept, ...others });
  }

  toJSON(): Failure {
    const failure: Failure = { code: this.code, message: this.message };
    if (this.native) failure.native = this.native;
    if (this.retryAfterMs !== undefined) failure.retryAfterMs = this.retryAfterMs;
    return failure;
  }
}

/** Whether what was thrown has one of these codes, as `ProtoError.from` reads it. */
export function hasCode(thrown: unknown, ...codes: ErrorCode[]): boolean {
  return codes.includes(ProtoError.from(thrown).code);
}

/** What was thrown, with its `source` in its message, for a reader who cannot tell whose words they are. */
export function withSourceNamed<Thrown>(thrown: Thrown): Thrown | ProtoError {
  if (!(thrown instanceof ProtoError) || !thrown.source) return thrown;
  const { name, status } = thrown.source;
  const what = status === undefined ? "failed" : `answered with HTTP ${status}`;
  return thrown.with({ message: `"${name}" ${what}: ${thrown.message}`, source: undefined });
}

/** Whether work was stopped because its process is stopping, and so may be taken up by another. */
export function isShutdown(signal: AbortSignal): boolean {
  return signal.aborted && hasCode(signal.reason, "shutdown");
}

const abortCodes = new Map<string, ErrorCode>([
  ["AbortError", "cancelled"],
  ["TimeoutError", "timeout"],
]);
