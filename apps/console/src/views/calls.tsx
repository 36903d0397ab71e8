import { useState } from "preact/hooks";
import { spanOf } from "../days.js";
import { reveal } from "../format.js";
import { useMe, useRoute } from "../hooks.js";
import { type Call, CallHeadings, CallRow, outcomes } from "../parts/call-row.js";
import { FilterNotes, Filters, Pager, SearchFilter, SelectFilter } from "../parts/filters.js";
import { SpanFilter } from "../parts/span-filter.js";
import { Empty, Heading } from "../parts/ui.js";
import { useQuery, withQuery } from "../place.js";
import type { Usage } from "../usage.js";

interface Page {
  calls: Call[];
  next?: string;
  isOff?: boolean;
}

const filterNames = ["caller", "backend", "tool", "outcome", "since", "until"];

export function Calls() {
  const { admin } = useMe();
  const [query] = useQuery();
  const { caller, backend, tool, outcome, cursor } = query;
  const names = { caller: caller?.trim(), backend, tool: tool?.trim() };
  const route = withQuery("/calls", { ...names, outcome, ...spanOf(query), cursor });
  const live = useRoute<Page>(route, cursor ? undefined : 1500);
  // On a busy gateway, a call would leave the page before it could be read.
  const [held, setHeld] = useState<{ route: string; page: Page }>();
  if (held && held.route !== route) setHeld(undefined);
  const page = (held?.route === route && held.page) || live.value;
  const isFiltered = cursor || filterNames.some((name) => query[name]);

  return (
    <>
      <Heading
        title="Calls"
        about={`${admin ? "Every call" : "Your calls"} of a tool, a model or an agent, the latest first.`}
      >
        {!cursor && (
          <button
            type="button"
            onClick={() => setHeld(page && !held ? { route, page } : undefined)}
          >
            {held ? "Resume" : "Pause"}
          </button>
        )}
      </Heading>
      <CallFilters tools={page?.calls.flatMap((call) => call.tool ?? []) ?? []} />
      <FilterNotes names={filterNames} error={live.error} />
      {held && <p class="note plain">Paused. New calls are not shown.</p>}
      {page?.isOff && (
        <p class="note wait">
          The config has <code>audit.enabled: false</code>, so calls are not being recorded.
        </p>
      )}
      {!page && !live.error && <p class="muted">Loading…</p>}
      {page?.calls.length === 0 &&
        (isFiltered ? (
          <Empty title="No calls match">
            A name must be given in full. Widen the filters, or clear them.
          </Empty>
        ) : (
          <Empty title="No calls">Each appears here when it ends.</Empty>
        ))}
      {page && page.calls.length > 0 && (
        <table class="card record" aria-label="Calls">
          <thead>
            <CallHeadings />
          </thead>
          <tbody>
            {withKeys(page.calls).map(([key, call]) => (
              <CallRow key={key} call={call} />
            ))}
          </tbody>
        </table>
      )}
      <Pager next={page?.next} />
    </>
  );
}

function CallFilters({ tools }: { tools: string[] }) {
  const { admin } = useMe();
  const [{ caller }] = useQuery();
  const callers = useRoute<Usage>("/usage?by=caller&since=7d");
  const backends = useRoute<Usage>("/usage?by=backend", 5000);
  return (
    <Filters>
      {(admin || caller) && (
        <SearchFilter
          name="caller"
          label="Caller"
          suggestions={callers.value?.rows.map(({ key }) => key)}
        />
      )}
      <SelectFilter
        name="backend"
        label="Backend"
        any="All backends"
        choices={backends.value?.rows.map(({ key }) => [key, reveal(key)]) ?? []}
      />
      <SearchFilter name="tool" label="Tool" suggestions={[...new Set(tools)].sort()} />
      <SelectFilter
        name="outcome"
        label="Outcome"
        any="All outcomes"
        choices={Object.entries(outcomes).map(([value, { label }]) => [value, label])}
      />
      <SpanFilter />
    </Filters>
  );
}

/** A call has no id. These keep open arguments with their own call as new ones come in above. */
function withKeys(calls: Call[]): [key: string, call: Call][] {
  const counts = new Map<string, number>();
  const fromOldest = calls.toReversed().map((call): [string, Call] => {
    const name = JSON.stringify([call.time, call.caller, call.backend, call.tool]);
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return [`${name}${counts.get(name)}`, call];
  });
  return fromOldest.reverse();
}
