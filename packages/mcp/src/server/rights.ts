import { type Backends, type Caller, ProtoError } from "@proto/core";

/** What this returns says whether the caller has since lost a right, or its key. */
export function noteLoss(backends: Backends, caller: Caller): () => boolean {
  const rights = backends.noteRights?.(caller);
  return () => rights !== undefined && rights() !== "kept";
}

export function rightsLost(): ProtoError {
  return new ProtoError("unauthenticated", "The caller's rights have changed. Connect again.");
}
