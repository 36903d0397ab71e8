import type { Step } from "../api.js";
import { duration, plural } from "../format.js";

const height = 40;
const pitch = 5;

/** Ten minutes of calls as bars, and their mean latency as a line. Each has a scale of its own. */
export function Chart({ series }: { series: Step[] }) {
  const sum = (field: keyof Step) => series.reduce((total, step) => total + step[field], 0);
  const calls = sum("calls");
  const errors = sum("errors");

  const used = series
    .map((step, index) => ({ ...step, x: index * pitch, ms: step.totalMs / step.calls }))
    .filter((step) => step.calls > 0);
  const most = Math.max(...used.map((step) => step.calls));
  const slowest = Math.max(1, ...used.map((step) => step.ms));
  const points = used.map(({ x, ms }) => `${x + 2} ${height - 3 - (ms / slowest) * (height - 6)}`);
  const bar = (x: number, count: number) =>
    `M${x} ${height}h4v${(-count / most) * height * 0.7}h-4z`;

  return (
    <figure class="chart">
      <svg
        viewBox={`0 0 ${series.length * pitch} ${height}`}
        preserveAspectRatio="none"
        role="img"
        aria-label="Calls and latency in the last ten minutes"
      >
        <path class="calls" d={used.map(({ x, calls }) => bar(x, calls)).join("")} />
        <path class="errors" d={used.map(({ x, errors }) => bar(x, errors)).join("")} />
        {calls > 0 && <path class="latency" d={`M${points.join("L")}`} />}
        <path class="latency dots" d={points.map((point) => `M${point}h0`).join("")} />
      </svg>
      <figcaption>
        <span class="calls">{plural(calls, "call")}</span>
        {errors > 0 && <span class="errors">{errors} failed</span>}
        {calls > 0 && <span class="latency">{duration(sum("totalMs") / calls)} mean</span>}
        <small class="period">10 min</small>
      </figcaption>
    </figure>
  );
}
