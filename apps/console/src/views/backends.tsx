import type { ConfigStatus, Status } from "../api.js";
import { useRoute } from "../hooks.js";
import { Chart } from "../parts/chart.js";
import { Filters, SearchFilter, SelectFilter } from "../parts/filters.js";
import { ConfigNotes, Evidence, HealthBadge, healths, Reason, useChecks } from "../parts/health.js";
import { Badge, Empty, Heading, Problem } from "../parts/ui.js";
import { href, useQuery } from "../place.js";
import { searchFor } from "../search.js";

export const useBackends = () =>
  useRoute<{ backends: Status[]; config?: ConfigStatus }>("/backends", 2000);

export const kinds = { agent: "Agent", toolset: "Toolset", model: "Model" };

export const summaryOf = ({ kind, protocol, active }: Status) =>
  [kinds[kind], protocol, active > 0 && `${active} running`].filter(Boolean).join(" · ");

export const Capabilities = ({ backend }: { backend: Status }) => (
  <ul class="chips" aria-label="Capabilities">
    {backend.capabilities
      .filter((one) => !["agents", "tools", "models"].includes(one))
      .map((one) => (
        <li key={one}>{one}</li>
      ))}
  </ul>
);

/** The cards keep the config's order whatever their health, so that none moves under the pointer. */
export function Backends() {
  const { value, error, refresh } = useBackends();
  const checks = useChecks(refresh);
  const [query] = useQuery();
  const all = value?.backends ?? [];
  const fits = searchFor(query.q);
  const shown = all.filter(
    ({ name, kind, protocol, health }) =>
      fits(name, kind, protocol) && health === (query.health ?? health),
  );
  return (
    <>
      <Heading title="Backends" about="The agents, tools and models that you may use.">
        {all.some(checks.mayCheck) && (
          <button type="button" aria-disabled={checks.isBusy} onClick={() => checks.check()}>
            Check all
          </button>
        )}
      </Heading>
      <ConfigNotes {...value?.config} />
      <Problem error={error ?? checks.problem} />
      {value && all.length === 0 && (
        <Empty title="No backends">The config names none that you may use.</Empty>
      )}
      {all.length > 0 && (
        <>
          <Filters>
            <SearchFilter name="q" label="Search backends" />
            <SelectFilter
              name="health"
              label="Health"
              any="Any health"
              choices={Object.entries(healths).map(([health, [label]]) => [health, label])}
            />
          </Filters>
          <Tally backends={all} />
          {shown.length === 0 && (
            <Empty title="No backend fits">Try another search or filter.</Empty>
          )}
        </>
      )}
      <div class="cards">
        {shown.map((backend) => (
          <Card key={backend.name} backend={backend} checks={checks} />
        ))}
      </div>
    </>
  );
}

const Tally = ({ backends }: { backends: Status[] }) => (
  <p class="row">
    {Object.entries(healths).map(([health, [, tone]]) => {
      const { length } = backends.filter((one) => one.health === health);
      return (
        length > 0 && (
          <Badge key={health} tone={tone}>
            {length} {health}
          </Badge>
        )
      );
    })}
  </p>
);

function Card({ backend, checks }: { backend: Status; checks: ReturnType<typeof useChecks> }) {
  const { name, health, isChecking } = backend;
  return (
    <article class={`card padded stack tight backend-card ${health}`}>
      <header>
        <div class="row spread">
          <h2>
            <a class="cover" href={href("backends", name)}>
              {name}
            </a>
          </h2>
          <HealthBadge backend={backend} />
        </div>
        <p class="muted">{summaryOf(backend)}</p>
      </header>
      <div class="stack body">
        {health === "failing" ? (
          <Reason backend={backend} />
        ) : (
          <>
            <Capabilities backend={backend} />
            <Chart series={backend.series} />
          </>
        )}
      </div>
      <footer class="row spread">
        <Evidence backend={backend} />
        {checks.mayCheck(backend) && (
          <button
            type="button"
            class="small"
            aria-label={`Check ${name}`}
            aria-disabled={checks.isBusy || isChecking}
            onClick={() => checks.check(name)}
          >
            Check
          </button>
        )}
      </footer>
    </article>
  );
}
