import { useState } from "preact/hooks";
import { compact, dollars } from "../amounts.js";
import { plural } from "../format.js";
import { costOf, shortDate, ticksUpTo, tokensOf, type UsageRow } from "../usage.js";

const percent = (share: number) => `${share * 100}%`;

/** A day that used anything is at least this high, as a share of the chart. */
const leastHeight = 0.01;
const mostDates = 5;

/** A bar for each day: of its spend, or of its input tokens with the output tokens on top. */
export function UsageChart({ days, isTokens }: { days: UsageRow[]; isTokens: boolean }) {
  const [pointed, setPointed] = useState<string>();
  const shown = days.find(({ key }) => key === pointed) ?? days.at(-1);
  const amountOf = (day: UsageRow) => (isTokens ? tokensOf(day) : (day.cost ?? 0));
  const most = Math.max(0, ...days.map(amountOf));
  const ticks = ticksUpTo(isTokens ? Math.max(most, 4) : most || 1);
  const top = ticks.at(-1) ?? 1;
  const pitch = 1 / days.length;
  const dateEvery = Math.ceil(days.length / mostDates);
  const isUnpriced = (day: UsageRow) => !isTokens && Boolean(day.unpricedCalls);

  const point = (event: PointerEvent) => {
    const { left, width } = (event.currentTarget as Element).getBoundingClientRect();
    setPointed(days[Math.floor(((event.clientX - left) / width) * days.length)]?.key);
  };
  const bar = (index: number, amount: number, kind: string) => {
    const height = Math.max(amount / top, leastHeight);
    return (
      amount > 0 && (
        <rect
          class={kind}
          x={percent((index + 0.15) * pitch)}
          y={percent(1 - height)}
          width={percent(0.7 * pitch)}
          height={percent(height)}
        />
      )
    );
  };

  return (
    <figure class="usage-chart">
      <svg
        role="img"
        aria-label={`Chart of ${isTokens ? "tokens" : "spend"} by day`}
        onPointerDown={point}
        onPointerMove={point}
      >
        {ticks.map((tick) => (
          <g key={tick} class="tick">
            <line x2="100%" y1={percent(1 - tick / top)} y2={percent(1 - tick / top)} />
            <text x={-8} y={percent(1 - tick / top)}>
              {isTokens ? compact(tick) : axisDollars(tick)}
            </text>
          </g>
        ))}
        {days.map((day, index) => {
          const middle = percent((index + 0.5) * pitch);
          return (
            <g key={day.key}>
              <title>{describe(day)}</title>
              <rect
                class={day.key === pointed ? "day pointed" : "day"}
                x={percent(index * pitch)}
                width={percent(pitch)}
                height="100%"
              />
              {isTokens && bar(index, tokensOf(day), "output")}
              {bar(index, isTokens ? day.inputTokens : amountOf(day), "amount")}
              {isUnpriced(day) && <circle class="unpriced" cx={middle} cy="100%" r={2.5} />}
              {(days.length - 1 - index) % dateEvery === 0 && (
                <text class="date" x={middle} y="100%" dy={22}>
                  {shortDate(day.key)}
                </text>
              )}
            </g>
          );
        })}
      </svg>
      <figcaption>
        <p>{shown && describe(shown)}</p>
        {isTokens && <span class="amount">Input</span>}
        {isTokens && <span class="output">Output</span>}
        {days.some(isUnpriced) && <span class="unpriced">Some cost unknown</span>}
      </figcaption>
    </figure>
  );
}

const axisDollars = (tick: number) => (tick % 1 === 0 ? `$${compact(tick)}` : dollars(tick));

function describe(day: UsageRow): string {
  const cost = day.cost === null ? "cost unknown" : costOf(day);
  const unpriced = day.cost && day.unpricedCalls ? ` + ${day.unpricedCalls} unpriced` : "";
  const used = `${cost}${unpriced} · ${plural(tokensOf(day), "token")} · ${plural(day.calls, "call")}`;
  return `${shortDate(day.key)}: ${day.calls > 0 ? used : "no calls"}`;
}
