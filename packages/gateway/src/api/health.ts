import {
  abortable,
  type Backend,
  type Backends,
  type Caller,
  type Limits,
  ProtoError,
} from "@proto/core";
import type { Route } from "@proto/wire";
import { z } from "zod";
import type { Access } from "../access/access.js";
import { operatorId } from "../config/auth.js";
import type { BackendStatus } from "../status.js";
import type { Gateway } from "../types.js";
import { json, readBody } from "./json.js";

export interface HealthParts extends Pick<Gateway, "status" | "configStatus" | "probe"> {
  access: Access;
  backends: Backends;
  limits: Limits;
}

const kinds: Backend["kind"][] = ["agent", "toolset", "model"];

/** How long the answer waits for the checks. Those that take longer go on, and the list shows that. */
const patienceMs = 1000;

const checkSchema = z.strictObject({ backend: z.string().optional() });

const operates = ({ admin, approve }: Caller, name: string) => admin || approve?.includes(name);

/** How the backends that a caller may use are doing. */
export function healthRoutes(parts: HealthParts): Record<string, Route> {
  const report = (caller: Caller) =>
    json({
      backends: statusFor(caller, parts),
      config: caller.admin ? parts.configStatus() : undefined,
    });

  return {
    "GET /backends": ({ caller }) => report(caller),
    async "POST /checks"({ caller, request }) {
      const { backend } = await readBody(checkSchema, request, parts.limits);
      // As the gateway's own operator, a probe has the config's credentials, whoever asked for it.
      const probes = chosenBy(caller, backend, parts).map((only) =>
        parts.probe({ only, caller: { id: operatorId } }),
      );
      await abortable(Promise.all(probes), AbortSignal.timeout(patienceMs)).catch(() => {});
      return report(caller);
    },
  };
}

/** A check may start a process or spend tokens, so it is for operators. */
function chosenBy(caller: Caller, only: string | undefined, { backends }: HealthParts): string[] {
  const asked =
    only === undefined ? backends.list(caller) : [backends.get(only, caller, { isCheck: true })];
  const names = asked.map(({ name }) => name).filter((name) => operates(caller, name));
  if (names.length === 0 && !caller.admin)
    throw new ProtoError("forbidden", "Only an operator of a backend may check it.");
  return names;
}

function statusFor(caller: Caller, { access, backends, status }: HealthParts): BackendStatus[] {
  const usable = new Set(backends.list(caller).map(({ name }) => name));
  return status()
    .filter(({ name }) => usable.has(name))
    .sort((a, b) => kinds.indexOf(a.kind) - kinds.indexOf(b.kind))
    .map((one) => {
      if (operates(caller, one.name)) return one;
      // A problem is in the words of a failure that may have been another caller's.
      const problem = access.isRequired ? undefined : one.problem;
      return { ...one, problem, lastLines: undefined, check: undefined };
    });
}
