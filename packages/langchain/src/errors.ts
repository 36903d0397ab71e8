import { ProtoError } from "@proto/core";

/** Middleware wraps what a model or a tool threw, and providers' errors have an HTTP status. */
export function failureOf(thrown: unknown): ProtoError {
  for (let error = thrown, depth = 0; error instanceof Error && depth < 16; depth++) {
    if (error instanceof ProtoError) return error;
    if ("status" in error && error.status === 429)
      return new ProtoError("rate_limited", error.message, { cause: thrown });
    error = (error as Error).cause;
  }
  return ProtoError.from(thrown, "backend_failed");
}

export function noOutput(key: string): ProtoError {
  return new ProtoError("backend_failed", `The output has nothing under "${key}".`);
}
