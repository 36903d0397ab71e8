import type { Backend, Backends, Caller } from "@proto/core";
import type { Route } from "@proto/wire";
import type { Access } from "../access/access.js";
import type { BackendStatus } from "../status.js";
import { json } from "./json.js";

export interface HealthParts {
  access: Access;
  backends: Backends;
  status(): BackendStatus[];
}

const kinds: Backend["kind"][] = ["agent", "toolset", "model"];

/** How the backends that a caller may use are doing. */
export function healthRoutes(parts: HealthParts): Record<string, Route> {
  return {
    "GET /backends": ({ caller }) => json({ backends: statusFor(caller, parts) }),
  };
}

function statusFor(caller: Caller, { access, backends, status }: HealthParts): BackendStatus[] {
  const usable = new Set(backends.list(caller).map(({ name }) => name));
  // A problem is in the words of a failure that may have been another caller's.
  const mayRead = (name: string) =>
    !access.isRequired || caller.admin || caller.approve?.includes(name);
  return status()
    .filter(({ name }) => usable.has(name))
    .sort((a, b) => kinds.indexOf(a.kind) - kinds.indexOf(b.kind))
    .map((one) => (mayRead(one.name) ? one : { ...one, problem: undefined }));
}
