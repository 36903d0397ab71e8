import { anonymous, type Caller } from "@proto/core";
import { type Route, validate } from "@proto/wire";
import * as z from "zod";
import type { Access } from "../access/access.js";
import { Roles } from "../access/roles.js";
import type { Budgets } from "../budgets/budgets.js";
import { budgetOf } from "../budgets/choose.js";
import { levelOf } from "../budgets/level.js";
import { periodOf } from "../budgets/period.js";
import { subjectPrefix } from "../config/auth.js";
import type { BudgetSettings } from "../config/limits.js";
import { dayMs, toDollars } from "../records/units.js";
import { type CallsParts, readableBy } from "./calls.js";
import { json, queryOf } from "./json.js";

export interface BudgetParts extends CallsParts {
  access: Access;
  budgets: Budgets;
  /** The budget of a caller that has none of its own. */
  usualBudget(): BudgetSettings | undefined;
}

const querySchema = z.strictObject({ caller: z.string().optional() });

/** Each budget, and how much of it has gone. That takes three reads, however many callers there are. */
export function budgetRoutes(parts: BudgetParts): Record<string, Route> {
  const { access, callLog, usualBudget } = parts;
  return {
    async "GET /budgets"({ request, caller: reader }) {
      const whose = readableBy(reader, validate(querySchema, queryOf(request), "query").caller);
      const log = await callLog();
      const now = Date.now();
      const read = async (per: BudgetSettings["per"]) => {
        const [fromDay, next] = periodOf(per, now);
        const sums = await log.totals({ by: "caller", caller: whose, fromDay });
        const byCaller = new Map(sums.map(({ key, picodollars }) => [key, picodollars]));
        return { byCaller, resetsAt: new Date(next * dayMs).toISOString() };
      };
      const [day, week, month] = await Promise.all([read("day"), read("week"), read("month")]);
      const periods = { day, week, month };

      const onRecord = [...week.byCaller.keys(), ...month.byCaller.keys()];
      const callers = knownCallers(onRecord, reader, parts)
        .filter(({ id }) => whose === undefined || id === whose)
        .sort((a, b) => (a.id < b.id ? -1 : 1));
      const isUnknown = lacksScopes(access);
      const budgets = callers.flatMap((caller) => {
        const budget = !isUnknown(caller) && budgetOf(caller, access, usualBudget());
        if (!budget) return [];
        const { usd, per } = budget;
        const { byCaller, resetsAt } = periods[per];
        const picodollars = byCaller.get(caller.id) ?? 0;
        const level = levelOf(picodollars, usd);
        return { caller: caller.id, usd, per, spent: toDollars(picodollars), level, resetsAt };
      });
      return json({ budgets, unknown: callers.filter(isUnknown).map(({ id }) => id) });
    },
  };
}

/** Those who can still call. A name on the record may be that of a key which has been revoked. */
function knownCallers(onRecord: string[], reader: Caller, parts: BudgetParts): Caller[] {
  const { access, budgets } = parts;
  if (!access.isRequired) return [anonymous];
  const named = [...onRecord, ...access.keyHolders()].map((id): Caller => ({ id }));
  // Of two with one id, the later knows more of its scopes.
  const byId = new Map([...named, ...budgets.tokenHolders(), reader].map((one) => [one.id, one]));
  return [...byId.values()].filter((caller) => access.rightsOf(caller)?.length !== 0);
}

/** Where a scope has a budget, that of a token's holder is known only to a node that has seen the token. */
function lacksScopes({ auth }: Access): (caller: Caller) => boolean {
  const roles = auth && Roles.of(auth);
  const doTheyCount = Object.keys(auth?.jwt?.scopes ?? {}).some(
    (scope) => roles?.ofScope(scope)?.budget,
  );
  return ({ id, scopes }) => doTheyCount && !scopes && id.startsWith(subjectPrefix);
}
