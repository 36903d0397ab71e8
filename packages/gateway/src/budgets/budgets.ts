import { type Backend, type Caller, FairTable, type ModelRequest, ProtoError } from "@proto/core";
import { settlesWithin } from "@proto/core/internal";
import type { PortCall } from "../backends/methods.js";
import type { BudgetSettings } from "../config/limits.js";
import { andThen } from "../limits/quotas.js";
import type { BudgetNews } from "../notify/budgets.js";
import { dayMs, toDollars } from "../records/units.js";
import type { CallWriter } from "../records/writer.js";
import { payerOf } from "../spend/passes.js";
import type { Pricing } from "../spend/pricing.js";
import { levelOf } from "./level.js";
import { periodOf } from "./period.js";

/** What other nodes have spent is read again after this long. */
const freshMs = 250;
/** While the store is down, this node's own count is trusted for this long. */
const trustedMs = 30_000;
/** How long a call waits for the store: with a count to go on with, and without. */
const briefWaitMs = 1000;
const longWaitMs = 5000;
/** By this time after a call, its cost is in the store, and so is what other nodes spent before it. */
const reviewMs = 500;

export interface BudgetsParts {
  writer: CallWriter;
  budgetOf(caller: Caller): BudgetSettings | undefined;
  /** It is told again and again, from 80% of a budget on. */
  onNearlySpent(news: BudgetNews): void;
}

/** What one caller has spent: what the store had at `readAt`, and all that this node has seen since. */
interface Account {
  picodollarsByDay: Map<number, number>;
  readAt: number;
  reading?: Promise<void>;
  /** The last read failed or was slow, so no call waits for the next one. */
  isTroubled?: boolean;
  /** It is there while a look at the total is due, and says whether more has been spent meanwhile. */
  review?: { isOutdated: boolean };
}

/** Refuses the calls of those who have spent their budget. It counts from the daily totals. */
export class Budgets {
  readonly #parts: BudgetsParts;
  readonly #accounts = new FairTable<Account>({ what: "budgets", capacity: 10_000 });
  readonly #tokenHolders = new FairTable<Caller>({ what: "scopes", capacity: 10_000 });

  constructor(parts: BudgetsParts) {
    this.#parts = parts;
  }

  /** Throws or rejects if the caller may make no new call. It waits only to read the store. */
  check(given: Caller): Promise<void> | void {
    const caller = payerOf(given);
    const budget = this.#budgetOf(caller);
    if (!budget) return;
    const account = this.#accountOf(caller.id);
    return andThen(this.#refresh(caller.id, account), () => {
      if (performance.now() - account.readAt > trustedMs) {
        const message = `The budget of "${caller.id}" cannot be checked, as the store is down.`;
        throw new ProtoError("unavailable", message);
      }
      const { isSpent, resetsAt } = this.#weigh(caller.id, account, budget);
      if (isSpent) throw spentError(caller.id, budget, resetsAt);
    });
  }

  /** As `check`, for a call of a backend. A task that was let in goes on, until it next needs a model. */
  checkCall(
    { method, input, context }: PortCall,
    { backend, pricing }: { backend: Backend; pricing?: Pricing },
  ): Promise<void> | void {
    if (method === "countTokens") return;
    const caller = payerOf(context.caller);
    if (!pricing) return context.origin?.taskId === undefined ? this.check(caller) : undefined;
    if (!this.#budgetOf(caller)) return;
    if (method === "generate" && (input as ModelRequest).original?.body.background)
      throw backgroundError(caller);
    return andThen(pricing.isKnown(method === "embed" ? "embed" : "generate"), (isKnown) => {
      if (!isKnown) throw unpricedError(caller, backend.name);
      return this.check(caller);
    });
  }

  /** Counts the cost of a call that has ended, and says whether its caller has a budget. */
  spend(caller: Caller, day: number, picodollars: number): boolean {
    const budget = this.#budgetOf(caller);
    const account = this.#accounts.peek(caller.id);
    if (account) add(account.picodollarsByDay, day, picodollars);
    if (account && budget) {
      this.#weigh(caller.id, account, budget);
      this.#reviewSoon(caller.id, account, budget);
    }
    return budget !== undefined;
  }

  /** Those who have called this node with a token, each with the scopes that it last had. */
  tokenHolders(): Caller[] {
    return Array.from(this.#tokenHolders.entries(), ([, holder]) => holder);
  }

  #budgetOf(caller: Caller): BudgetSettings | undefined {
    const { id, scopes } = caller;
    if (scopes && this.#tokenHolders.peek(id)?.scopes !== scopes)
      this.#tokenHolders.add(id, "", { id, scopes });
    return this.#parts.budgetOf(caller);
  }

  /** Calls on several nodes may cross a mark together that none does alone, with no call after them. */
  #reviewSoon(caller: string, account: Account, budget: BudgetSettings): void {
    if (account.review) {
      account.review.isOutdated = true;
      return;
    }
    const review = { isOutdated: false };
    account.review = review;
    setTimeout(async () => {
      account.review = undefined;
      if (review.isOutdated) this.#reviewSoon(caller, account, budget);
      await this.#refresh(caller, account);
      this.#weigh(caller, account, budget);
    }, reviewMs).unref();
  }

  #accountOf(caller: string): Account {
    const known = this.#accounts.get(caller, "");
    if (known) return known;
    const account = { picodollarsByDay: new Map(), readAt: Number.NEGATIVE_INFINITY };
    this.#accounts.add(caller, "", account);
    return account;
  }

  #weigh(caller: string, { picodollarsByDay }: Account, { usd, per }: BudgetSettings) {
    const [first, next] = periodOf(per, Date.now());
    let spent = 0;
    for (const [day, picodollars] of picodollarsByDay) if (day >= first) spent += picodollars;
    const level = levelOf(spent, usd);
    const resetsAt = next * dayMs;
    if (spent > 0 && level !== "within")
      this.#parts.onNearlySpent({ caller, usd, spent: toDollars(spent), per, resetsAt });
    return { isSpent: level === "spent", resetsAt };
  }

  /** Never rejects: a failure shows in the account's age. */
  #refresh(caller: string, account: Account): Promise<void> | undefined {
    const ageMs = performance.now() - account.readAt;
    if (ageMs <= freshMs) return undefined;
    const noteTrouble = () => {
      account.isTroubled = true;
    };
    account.reading ??= this.#read(caller, account)
      .catch(noteTrouble)
      .finally(() => (account.reading = undefined));
    const isTrusted = ageMs <= trustedMs;
    if (isTrusted && account.isTroubled) return undefined;
    return settlesWithin(account.reading, isTrusted ? briefWaitMs : longWaitMs).then(
      (hasSettled) => {
        if (!hasSettled) noteTrouble();
      },
    );
  }

  #read(caller: string, account: Account): Promise<void> {
    const { writer } = this.#parts;
    return writer.betweenBatches(async (log) => {
      const readAt = performance.now();
      // A reload, or another token of the same caller, may bring a budget with another period.
      const fromDay = Math.min(periodOf("week", Date.now())[0], periodOf("month", Date.now())[0]);
      const stored = await log.totals({ by: "day", caller, fromDay });
      const byDay = new Map(stored.map(({ key, picodollars }) => [Number(key), picodollars]));
      for (const { day, picodollars } of writer.unsent(caller)) add(byDay, day, picodollars);
      Object.assign(account, { picodollarsByDay: byDay, readAt, isTroubled: false });
    });
  }
}

/** Like a spent budget, this is about the caller, and so is no reason to try again or elsewhere. */
function unpricedError(caller: Caller, model: string): ProtoError {
  const message = `The caller "${caller.id}" has a budget in dollars, and the price of "${model}" is unknown. Set "price" on that model in the gateway's config.`;
  return new ProtoError("forbidden", message, { isSpent: true });
}

/** The provider goes on with such a response after the call has ended, so its use is never seen. */
function backgroundError(caller: Caller): ProtoError {
  const message = `The caller "${caller.id}" has a budget in dollars, and the cost of a response in the background cannot be counted. Send it without "background".`;
  return new ProtoError("forbidden", message, { isSpent: true });
}

function spentError(caller: string, { usd, per }: BudgetSettings, resetsAt: number): ProtoError {
  const when = new Date(resetsAt).toISOString().replace(".000", "");
  const message = `The caller "${caller}" has spent its budget of $${usd} a ${per}. It resets at ${when}.`;
  const retryAfterMs = resetsAt - Date.now();
  return new ProtoError("rate_limited", message, { isSpent: true, retryAfterMs });
}

function add(byDay: Map<number, number>, day: number, picodollars: number): void {
  byDay.set(day, (byDay.get(day) ?? 0) + picodollars);
}
