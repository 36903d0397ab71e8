import type { Description } from "../api.js";
import { useRoute } from "../hooks.js";
import { Chart } from "../parts/chart.js";
import { Connect } from "../parts/connect.js";
import { Empty, Heading, Problem, State } from "../parts/ui.js";
import { href, path } from "../place.js";
import { Capabilities, summaryOf, useBackends } from "./backends.js";

export function BackendView({ name }: { name: string }) {
  const { value, error } = useBackends();
  const backend = value?.backends.find((one) => one.name === name);
  if (!value) return <Problem error={error} />;
  if (!backend) return <Empty title="No such backend">You may use nothing named {name}.</Empty>;
  return (
    <>
      <Heading title={name} about={summaryOf(backend)}>
        <State state={backend.state} />
        <a class="button primary" href={href("playground", name)}>
          Try it
        </a>
      </Heading>
      <Problem error={error ?? backend.problem} />
      <section class="card padded stack tight" aria-label="Health">
        <Capabilities backend={backend} />
        <Chart series={backend.series} />
      </section>
      <Connect backend={backend} />
      {backend.kind !== "model" && <Offers name={name} />}
    </>
  );
}

/** Asks the backend itself, which may start it. */
function Offers({ name }: { name: string }) {
  const { value, error } = useRoute<Description>(path("backends", name));
  const items = value?.tools ?? value?.skills ?? [];
  if (!value?.description && items.length === 0) return <Problem error={error} />;
  return (
    <section class="card padded stack tight">
      <h2>{value?.tools ? "Tools" : "About"}</h2>
      {value?.description && <p class="text">{value.description}</p>}
      {items.length > 0 && (
        <dl class="offers">
          {items.map(({ name, description }) => (
            <div key={name}>
              <dt class="mono">{name}</dt>
              <dd class="text muted">{description}</dd>
            </div>
          ))}
        </dl>
      )}
    </section>
  );
}
