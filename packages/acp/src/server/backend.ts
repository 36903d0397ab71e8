import {
  asAgent,
  type Caller,
  createContext,
  type JsonObject,
  ProtoError,
  type Warning,
} from "@proto/core";
import { objectOf } from "@proto/core/internal";
import type { Serving } from "@proto/tasks";
import type { EditorPeer } from "../editor-peer.js";
import { kept } from "../native.js";

/** What one connection serves, and to whom. */
export interface Served extends Serving {
  name: string;
  caller: Caller;
  isLocal: boolean;
}

export interface BackendCall {
  peer: EditorPeer;
  signal?: AbortSignal;
  warn?(warning: Warning): void;
}

/** Passes one of ACP's methods to the backend. Returns nothing if the backend does not take it. */
export async function callBackend(
  { backends, tasks, name, caller }: Served,
  method: string,
  params: JsonObject | undefined,
  call: BackendCall,
): Promise<JsonObject | undefined> {
  const { port } = asAgent(backends.get(name, caller));
  if (!port.native) return undefined;
  const id = call.peer.session?.id;
  const conversation = id === undefined ? id : await tasks.conversation(name, id, caller);
  try {
    const context = createContext({ ...call, caller, conversation });
    return objectOf(await port.native(method, params, context));
  } catch (thrown) {
    const error = ProtoError.from(thrown);
    if (kept(error).code !== undefined) throw error;
    if (error.code === "unsupported") return undefined;
    // ACP's own code for this would send the editor to a login that it is not offered.
    throw error.code === "unauthenticated" ? error.with({ code: "backend_failed" }) : error;
  }
}

/** For a call that a session can do without: a prompt tries again, and may have a fallback. */
export function unlessDown({ logger }: Served): (error: unknown) => undefined {
  return (thrown) => {
    const { code, message } = ProtoError.from(thrown);
    if (code !== "unavailable") throw thrown;
    logger.warn({}, message);
  };
}
