import type { ComponentChildren } from "preact";
import { useCallback, useState } from "preact/hooks";
import { messageOf } from "../api.js";
import { failures, setFailures } from "../failures.js";
import { clock } from "../format.js";
import { StaleContext, type Staleness } from "../poll.js";

/** Says what has failed unseen, and when anything within is stale. It floats, and so moves nothing. */
export function WithNotices({ children }: { children: ComponentChildren }) {
  const [reports, setReports] = useState<Staleness[]>([]);
  const report = useCallback((stale: Staleness) => {
    setReports((all) => [...all, stale]);
    return () => setReports((all) => all.filter((one) => one !== stale));
  }, []);
  return (
    <StaleContext.Provider value={report}>
      {children}
      <div class="notices stack tight">
        {failures.all.length > 0 && <Failures />}
        {reports.length > 0 && <Stale reports={reports} />}
      </div>
    </StaleContext.Provider>
  );
}

function Failures() {
  return (
    <div class="failures" role="alert">
      <div class="stack tight">
        {failures.all.map((text) => (
          <p key={text}>{text}</p>
        ))}
      </div>
      <button type="button" class="small" onClick={() => setFailures([])}>
        Dismiss
      </button>
    </div>
  );
}

function Stale({ reports }: { reports: Staleness[] }) {
  const readAt = Math.min(...reports.map((one) => one.readAt));
  const error = reports.find((one) => one.error)?.error;
  return (
    <p class="stale" role="alert">
      <strong>This page may be out of date.</strong>{" "}
      {error ? messageOf(error) : "The gateway is not answering."} Last updated at {clock(readAt)}.
    </p>
  );
}
