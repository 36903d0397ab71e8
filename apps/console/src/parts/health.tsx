import { type ConfigStatus, request, type Status } from "../api.js";
import { reveal } from "../format.js";
import { useAction, useMe } from "../hooks.js";
import { Badge, Time, type Tone } from "./ui.js";

export const healths: Record<Status["health"], [label: string, tone: Tone]> = {
  failing: ["Failing", "bad"],
  working: ["Working", "good"],
  unchecked: ["Unchecked", "plain"],
};

export const HealthBadge = ({ backend: { health } }: { backend: Status }) => (
  <Badge tone={healths[health][1]}>{healths[health][0]}</Badge>
);

/** When the evidence for a backend's health dates from. */
export function Evidence({ backend }: { backend: Status }) {
  const { health, seenAt, check, rest, isChecking } = backend;
  const said = (what: string, at?: number) => (
    <small>
      {what} {at && <Time at={at} />}
    </small>
  );
  if (isChecking) return said("Checking…");
  if (rest) return said("Passed over until", rest.until);
  if (health === "unchecked")
    return said(check ? "Only a call can show more" : "Nothing has reached it yet");
  const isCheckLatest = check && seenAt && check.at >= seenAt;
  if (health === "working") return said(isCheckLatest ? "Passed a check" : "Last answered", seenAt);
  if (isCheckLatest && check.result !== "failed") return said("Only a call can clear this");
  return said(seenAt ? "Last failed" : "", seenAt);
}

export const Reason = ({ backend: { problem, lastLines } }: { backend: Status }) => (
  <>
    <p class="note bad reason">
      <span>{problem ? reveal(problem) : "An operator can see why."}</span>
    </p>
    {lastLines && (
      <figure class="code last-lines" aria-label="The last lines of its process">
        <pre>{reveal(lastLines.join("\n"))}</pre>
      </figure>
    )}
  </>
);

/** Runs the checks of `proto check`. `onAsked` is to read the list again, which shows how they go. */
export function useChecks(onAsked: () => void) {
  const { admin, approve } = useMe();
  const { run, isBusy, problem } = useAction("The request for a check");
  const mayCheck = ({ name }: Status) => admin || approve.includes(name);
  const check = (backend?: string) =>
    run(() => request("/checks", { body: { backend } }).then(onAsked));
  return { mayCheck, check, isBusy, problem };
}

/** Says where the config's file is not what the gateway runs on. */
export const ConfigNotes = ({ rejected, needRestart }: ConfigStatus) => (
  <>
    {rejected && (
      <div class="note bad" role="alert">
        <strong>An edit of the config was rejected, and the old config stays.</strong>{" "}
        <Time at={rejected.at} />
        <p class="mono">{reveal(rejected.message)}</p>
      </div>
    )}
    {needRestart && (
      <div class="note wait" role="status">
        <strong>Some edits of the config take effect only after a restart.</strong>{" "}
        <Time at={needRestart.at} />
        <p class="mono">{needRestart.keys.join(", ")}</p>
      </div>
    )}
  </>
);
