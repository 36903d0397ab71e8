import type { ComponentChildren } from "preact";
import { useCallback, useState } from "preact/hooks";
import { messageOf } from "../api.js";
import { clock } from "../format.js";
import { StaleContext, type Staleness } from "../poll.js";

/** Says so while anything within is stale. It floats, and so moves nothing under the pointer. */
export function WithStaleNotice({ children }: { children: ComponentChildren }) {
  const [reports, setReports] = useState<Staleness[]>([]);
  const report = useCallback((stale: Staleness) => {
    setReports((all) => [...all, stale]);
    return () => setReports((all) => all.filter((one) => one !== stale));
  }, []);
  const readAt = Math.min(...reports.map((one) => one.readAt));
  const error = reports.find((one) => one.error)?.error;
  return (
    <StaleContext.Provider value={report}>
      {children}
      {reports.length > 0 && (
        <p class="stale" role="alert">
          <strong>This page may be out of date.</strong>{" "}
          {error ? messageOf(error) : "The gateway is not answering."} Last updated at{" "}
          {clock(readAt)}.
        </p>
      )}
    </StaleContext.Provider>
  );
}
