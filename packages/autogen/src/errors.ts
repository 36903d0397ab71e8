import { ProtoError } from "@proto/core";
import { RpcError } from "@proto/wire";

/** The team may have acted by now, so no route may try the turn elsewhere. */
export function toError(name: string, thrown: unknown): ProtoError {
  const error =
    thrown instanceof RpcError
      ? new ProtoError("backend_failed", `AutoGen failed in "${name}": ${thrown.message}`)
      : ProtoError.from(thrown, "backend_failed");
  return error.afterDispatch();
}

/** The sidecar names only what the plan gave it. */
export function known<T>(value: T | undefined): T {
  if (value === undefined)
    throw new ProtoError("backend_failed", "AutoGen asked for something that its team lacks.");
  return value;
}
