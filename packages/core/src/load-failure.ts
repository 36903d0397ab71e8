import { ProtoError } from "./errors.js";

/** Why a user's module did not import, in one line, without the path of ours that tried it. */
export function loadFailure(module: string, thrown: unknown): string {
  const reason = ProtoError.from(thrown).message.replace(/ imported from .*|\n.*/s, "");
  return `${module} could not be loaded: ${reason}`;
}
