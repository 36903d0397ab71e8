import type { Status } from "../api.js";
import { Chart } from "../parts/chart.js";
import { Connect } from "../parts/connect.js";
import { Evidence, HealthBadge, Reason, useChecks } from "../parts/health.js";
import { Offers, useDescription } from "../parts/offers.js";
import { Empty, Heading, Problem, Time } from "../parts/ui.js";
import { href } from "../place.js";
import { Capabilities, summaryOf, useBackends } from "./backends.js";

export function BackendView({ name }: { name: string }) {
  const { value, error, refresh } = useBackends();
  const checks = useChecks(refresh);
  const backend = value?.backends.find((one) => one.name === name);
  if (!value) return <Problem error={error} />;
  if (!backend) return <Empty title="No such backend">You may use nothing named {name}.</Empty>;
  const { check, health } = backend;
  return (
    <>
      <Heading title={name} about={summaryOf(backend)}>
        {checks.mayCheck(backend) && (
          <button
            type="button"
            aria-disabled={checks.isBusy || backend.isChecking}
            onClick={() => checks.check(name)}
          >
            Check
          </button>
        )}
        <a class="button primary" href={href("playground", name)}>
          Try it
        </a>
      </Heading>
      <Problem error={checks.problem} />
      <section class="card padded stack tight" aria-label="Health">
        <div class="row">
          <HealthBadge backend={backend} />
          <Evidence backend={backend} />
        </div>
        {health === "failing" && <Reason backend={backend} />}
        {check && check.result !== "failed" && (
          <p class="muted">
            The check at <Time at={check.at} />: {check.detail}
          </p>
        )}
        <Capabilities backend={backend} />
        <Chart series={backend.series} />
      </section>
      <Uses backend={backend} />
    </>
  );
}

function Uses({ backend }: { backend: Status }) {
  const described = useDescription(backend);
  return (
    <>
      <Connect backend={backend} described={described} />
      {backend.kind !== "model" && <Offers backend={backend} described={described} />}
    </>
  );
}
