import type { Status } from "../api.js";
import { useRoute } from "../hooks.js";
import { Chart } from "../parts/chart.js";
import { Empty, Heading, Problem, State } from "../parts/ui.js";
import { href } from "../place.js";

export const useBackends = () => useRoute<{ backends: Status[] }>("/backends", 2000);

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

export function Backends() {
  const { value, error } = useBackends();
  return (
    <>
      <Heading title="Backends" about="The agents, tools and models that you may use." />
      <Problem error={error} />
      {value?.backends.length === 0 && (
        <Empty title="No backends">The config names none that you may use.</Empty>
      )}
      <div class="cards">
        {value?.backends.map((backend) => (
          <article key={backend.name} class="card padded stack tight linked">
            <header>
              <div class="row spread">
                <h2>
                  <a class="cover" href={href("backends", backend.name)}>
                    {backend.name}
                  </a>
                </h2>
                <State state={backend.state} />
              </div>
              <p class="muted">{summaryOf(backend)}</p>
            </header>
            <Capabilities backend={backend} />
            {backend.problem && <p class="note bad">{backend.problem}</p>}
            <Chart series={backend.series} />
          </article>
        ))}
      </div>
    </>
  );
}
