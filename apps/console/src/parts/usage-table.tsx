import type { ComponentChildren } from "preact";
import { compact, tokenCount } from "../amounts.js";
import { costOf, inAndOut, tokensOf, type UsageRow } from "../usage.js";
import { useFirstFew } from "./first-few.js";

interface Props {
  /** What the rows are of. */
  subject: string;
  rows: UsageRow[];
  /** How many are shown at first. */
  count: number;
  nameOf(row: UsageRow): ComponentChildren;
  callsHref?(row: UsageRow): string;
}

export function UsageTable({ subject, rows, count, nameOf, callsHref }: Props) {
  const [shown, more] = useFirstFew(rows, count);
  const most = Math.max(...shown.map(tokensOf));
  return (
    <>
      <table class="sums" aria-label={`Usage by ${subject.toLowerCase()}`}>
        <thead>
          <tr>
            <th>{subject}</th>
            <th>Spend</th>
            <th>Tokens</th>
            <th>Calls</th>
          </tr>
        </thead>
        <tbody>
          {shown.map((row) => {
            const calls = row.calls.toLocaleString();
            // An agent may pay a provider by itself, so one that used no tokens here is not "$0.00".
            const isMetered = tokensOf(row) > 0 || row.cost !== 0;
            return (
              <tr key={row.key}>
                <th scope="row">{nameOf(row)}</th>
                <td>
                  {isMetered ? costOf(row) : "—"}
                  {row.cost !== null && row.unpricedCalls && (
                    <small>+ {compact(row.unpricedCalls)} unpriced</small>
                  )}
                </td>
                <td title={inAndOut(row)}>{isMetered ? tokenCount(tokensOf(row), most) : "—"}</td>
                <td>{callsHref ? <a href={callsHref(row)}>{calls}</a> : calls}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
      {more}
    </>
  );
}
