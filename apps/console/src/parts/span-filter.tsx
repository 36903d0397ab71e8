import { dayOf, isDay } from "../days.js";
import { useQuery } from "../place.js";

const days = "days";
const usualChoices = [
  ["", "Any time"],
  ["1h", "Last hour"],
  ["24h", "Last 24 hours"],
  ["7d", "Last 7 days"],
  ["30d", "Last 30 days"],
  [days, "Between dates"],
];

/** Sets `since` to a period, or `since` and `until` to days. `spanOf` turns them into what the API takes. */
export function SpanFilter() {
  const [{ since = "", until = "" }, setQuery] = useQuery();
  const value = isDay(since) || until ? days : since;
  const choices = [...usualChoices];
  if (!choices.some(([one]) => one === value))
    choices.push([value, `Since ${value.replace("T00:00Z", " UTC")}`]);
  const choose = (choice: string) => {
    const span = choice === days ? lastWeek() : { since: choice, until: undefined };
    setQuery({ ...span, cursor: undefined });
  };
  return (
    <>
      <select
        aria-label="Time"
        value={value}
        onChange={(event) => choose(event.currentTarget.value)}
      >
        {choices.map(([one, label]) => (
          <option key={one} value={one}>
            {label}
          </option>
        ))}
      </select>
      {value === days && (
        <div class="days">
          <DayField name="since" label="From" />
          <DayField name="until" label="To" />
        </div>
      )}
    </>
  );
}

/** A date changes at each digit that is typed, so Back skips those changes. */
function DayField({ name, label }: { name: string; label: string }) {
  const [query, setQuery] = useQuery();
  return (
    <label>
      {label}
      <input
        type="date"
        max="9999-12-30"
        value={isDay(query[name]) ? query[name] : ""}
        onInput={({ currentTarget: { value } }) =>
          setQuery({ [name]: value, cursor: undefined }, { replace: true })
        }
      />
    </label>
  );
}

function lastWeek() {
  const first = new Date();
  first.setDate(first.getDate() - 6);
  return { since: dayOf(first), until: dayOf(new Date()) };
}
