import { allowance, type Budget, dollars } from "../amounts.js";
import { reveal } from "../format.js";
import { shortDate } from "../usage.js";
import { useFirstFew } from "./first-few.js";
import { Badge, type Tone } from "./ui.js";

interface Standing extends Budget {
  caller: string;
  spent: number;
  level: keyof typeof levels;
  resetsAt: string;
}

export interface Standings {
  budgets: Standing[];
  /** The callers whose budget depends on a token that the gateway has not seen. */
  unknown: string[];
}

const levels = {
  spent: { label: "Spent", tone: "bad" },
  nearly_spent: { label: "Nearly spent", tone: "wait" },
  within: { label: "Within budget", tone: "good" },
} satisfies Record<string, { label: string; tone: Tone }>;

const periods = { day: "today", week: "this week", month: "this month" };

const shareOf = ({ spent, usd }: Standing) => (usd === 0 ? 1 : spent / usd);

/** It is rounded down, so that only a budget that is spent reads 100%. */
const percentOf = (one: Standing) =>
  `${Math.floor(Number((shareOf(one) * 100).toPrecision(12))).toLocaleString()}%`;

const Level = ({ level }: Pick<Standing, "level">) => (
  <Badge tone={levels[level].tone}>{levels[level].label}</Badge>
);

/** One person's budget, or how many of everyone's have run out, among the page's totals. */
export function BudgetTotal({ budgets, unknown, isOne }: Standings & { isOne: boolean }) {
  const [first] = budgets;
  const count = (level: Standing["level"]) => budgets.filter((one) => one.level === level).length;
  return (
    <div>
      <dt>{isOne || !first ? "Budget" : "Budgets spent"}</dt>
      {!first && <dd>{unknown.length > 0 ? "Unknown" : "None set"}</dd>}
      {first && isOne && (
        <dd>
          {percentOf(first)}
          <small>
            of {allowance(first)} <Level level={first.level} />
          </small>
        </dd>
      )}
      {first && !isOne && (
        <dd>
          {count("spent")} of {budgets.length.toLocaleString()}
          {count("nearly_spent") > 0 && <small>and {count("nearly_spent")} nearly</small>}
        </dd>
      )}
    </div>
  );
}

/** The fullest first. */
export function Budgets({ budgets, unknown }: Standings) {
  const [shown, more] = useFirstFew(
    budgets.toSorted((a, b) => shareOf(b) - shareOf(a)),
    10,
  );
  if (budgets.length + unknown.length === 0) return null;
  const others = unknown.length > 5 ? ` and ${unknown.length - 5} more` : "";
  return (
    <section class="card padded stack tight" aria-label="Budgets">
      <div>
        <h2>Budgets</h2>
        <small>Each counts all models, in its own day, week or month.</small>
      </div>
      <ul class="budgets">
        {shown.map((one) => (
          <li key={one.caller} class={levels[one.level].tone}>
            <strong>{reveal(one.caller)}</strong>
            <Level level={one.level} />
            <progress aria-label={`Budget of ${one.caller}`} value={Math.min(shareOf(one), 1)} />
            <span>
              {dollars(one.spent)} of {dollars(one.usd)} {periods[one.per]}
            </span>
            <small>
              {percentOf(one)} · resets {shortDate(one.resetsAt)}, 00:00 UTC
            </small>
          </li>
        ))}
      </ul>
      {more}
      {unknown.length > 0 && (
        <p class="note plain">
          Not known for {reveal(unknown.slice(0, 5).join(", "))}
          {others}: a token's scopes set its budget, and this node has not seen theirs since it
          started.
        </p>
      )}
    </section>
  );
}
