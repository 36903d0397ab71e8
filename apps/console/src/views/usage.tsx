import { tokenCount } from "../amounts.js";
import { plural, reveal } from "../format.js";
import { type Loaded, useMe, useRoute } from "../hooks.js";
import { Budgets, BudgetTotal, type Standings } from "../parts/budgets.js";
import { Filters, SelectFilter } from "../parts/filters.js";
import { Empty, Folded, Heading, Problem } from "../parts/ui.js";
import { UsageChart } from "../parts/usage-chart.js";
import { UsageTable } from "../parts/usage-table.js";
import { href, useQuery, withQuery } from "../place.js";
import {
  costOf,
  everyDay,
  firstDayOf,
  inAndOut,
  mostSpentFirst,
  shortDate,
  tokensOf,
  totalOf,
  type Usage,
  type UsageRow,
} from "../usage.js";

/** A total by person reads a row for each person and day, so it is not asked for often. */
const everyMs = 10_000;

export function UsageView() {
  const { admin } = useMe();
  const [{ period, caller, backend }] = useQuery();
  const since = firstDayOf(period);
  const route = (fields: object) => withQuery("/usage", { since, ...fields });
  // A choice narrows all but the table that it was made in.
  const byDay = useRoute<Usage>(route({ by: "day", caller, backend }), everyMs);
  const byCaller = useRoute<Usage>(route({ by: "caller", backend }), everyMs);
  const byBackend = useRoute<Usage>(route({ by: "backend", caller }), everyMs);
  const budgets = useRoute<Standings>(withQuery("/budgets", { caller }), everyMs);
  const error = byDay.error ?? byCaller.error ?? byBackend.error ?? budgets.error;
  const choices = ({ value }: Loaded<Usage>) =>
    (value?.rows ?? []).map(({ key }): [string, string] => [key, reveal(key)]);
  const total = byDay.value && totalOf(byDay.value.rows);

  return (
    <>
      <Heading
        title="Usage"
        about={`${admin ? "Spend" : "Your spend"} and tokens on the gateway's models. Days are in UTC.`}
      />
      <Filters>
        <SelectFilter
          name="period"
          label="Period"
          any="Last 30 days"
          choices={[
            ["7d", "Last 7 days"],
            ["90d", "Last 90 days"],
            ["month", "This month"],
          ]}
        />
        {(admin || caller) && (
          <SelectFilter
            name="caller"
            label="Person"
            any={admin ? "Everyone" : "You"}
            choices={choices(byCaller)}
          />
        )}
        <SelectFilter name="backend" label="Model" any="All models" choices={choices(byBackend)} />
      </Filters>
      <Problem error={error} />
      {byDay.value?.isOff && (
        <p class="note wait">
          The config has <code>audit.enabled: false</code>, so only the spend of those with a budget
          is counted.
        </p>
      )}
      {!byDay.error && (
        <section class="card padded stack" aria-label="Over time">
          {!total && <p class="muted chart-to-come">Loading…</p>}
          {total && (
            <dl class="totals">
              <Totals total={total} />
              {budgets.value && <BudgetTotal {...budgets.value} isOne={!admin || !!caller} />}
            </dl>
          )}
          {byDay.value && <OverTime rows={byDay.value.rows} since={since} />}
        </section>
      )}
      <div class="breakdowns">
        <Breakdown field="caller" subject="Person" rows={byCaller.value?.rows} since={since} />
        <Breakdown field="backend" subject="Model" rows={byBackend.value?.rows} since={since} />
      </div>
      {budgets.value && <Budgets {...budgets.value} />}
    </>
  );
}

const Totals = ({ total }: { total: UsageRow }) => (
  <>
    <div>
      <dt>Spend</dt>
      <dd>
        {costOf(total)}
        {!!total.unpricedCalls && (
          <small>
            {total.cost !== null && "+ "}
            {plural(total.unpricedCalls, "call")} with no price
          </small>
        )}
      </dd>
    </div>
    <div>
      <dt>Tokens</dt>
      <dd>
        {tokenCount(tokensOf(total))}
        <small>{inAndOut(total)}</small>
      </dd>
    </div>
    <div>
      <dt>Calls</dt>
      <dd>{total.calls.toLocaleString()}</dd>
    </div>
  </>
);

function OverTime({ rows, since }: { rows: UsageRow[]; since: string }) {
  const [{ show }, setQuery] = useQuery();
  const isTokens = show === "tokens";
  const days = everyDay(rows, since);
  if (rows.length === 0)
    return <Empty title="No usage in this period">Calls are counted here as they end.</Empty>;
  return (
    <>
      <div class="segments">
        <button type="button" aria-pressed={!isTokens} onClick={() => setQuery({ show: "" })}>
          Spend
        </button>
        <button type="button" aria-pressed={isTokens} onClick={() => setQuery({ show: "tokens" })}>
          Tokens
        </button>
      </div>
      <UsageChart days={days} isTokens={isTokens} />
      <Folded
        summary="Each day as a table"
        body={
          <UsageTable
            subject="Day"
            rows={days.toReversed()}
            count={100}
            nameOf={({ key }) => shortDate(key)}
          />
        }
      />
    </>
  );
}

interface BreakdownProps {
  field: "caller" | "backend";
  subject: string;
  rows: UsageRow[] | undefined;
  since: string;
}

function Breakdown({ field, subject, rows, since }: BreakdownProps) {
  const [query, setQuery] = useQuery();
  const { caller, backend } = query;
  const title = `By ${subject.toLowerCase()}`;
  const other = field === "caller" ? backend : caller;
  // To Calls, a date alone is a day in the reader's zone.
  const narrowed = { caller, backend, since: `${since}T00:00Z` };
  // It keeps its place while it is read, so that the other does not move.
  if (!rows?.length) return <div />;
  return (
    <section class="card padded stack tight" aria-label={title}>
      <div>
        <h2>{title}</h2>
        <small>
          {other && `${field === "caller" ? "On" : "For"} ${reveal(other)}. `}
          {field === "caller" ? "Choose one to narrow the page." : "With agents and toolsets."}
        </small>
      </div>
      <UsageTable
        subject={subject}
        rows={rows.toSorted(mostSpentFirst)}
        count={10}
        nameOf={({ key }) => (
          <button
            type="button"
            aria-pressed={key === query[field]}
            onClick={() => setQuery({ [field]: key === query[field] ? "" : key })}
          >
            {reveal(key)}
          </button>
        )}
        callsHref={({ key }) => withQuery(href("calls"), { ...narrowed, [field]: key })}
      />
    </section>
  );
}
