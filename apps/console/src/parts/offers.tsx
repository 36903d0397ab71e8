import type { Tool } from "@proto/core";
import { useEffect } from "preact/hooks";
import { type Description, messageOf, type Status } from "../api.js";
import { plural } from "../format.js";
import { type Loaded, useRoute } from "../hooks.js";
import { href, path, useQuery, withQuery } from "../place.js";
import { searchFor } from "../search.js";
import { Filters, SearchFilter } from "./filters.js";
import { useFirstFew } from "./first-few.js";

/** A process may first have to be downloaded. */
const timeoutMs = 60_000;

/** Asks the backend itself, which may start it. */
export function useDescription({ name, health }: Status): Loaded<Description> {
  const described = useRoute<Description>(path("backends", name), undefined, timeoutMs);
  useEffect(() => {
    if (described.error && health !== "failing") described.refresh();
  }, [health]);
  return described;
}

/** A toolset's tools, or an agent's description. */
export function Offers({
  backend,
  described,
}: {
  backend: Status;
  described: Loaded<Description>;
}) {
  const { name, kind } = backend;
  const { value, error, refresh } = described;
  const skills = value?.skills ?? [];
  if (value && !value.tools && !value.description && skills.length === 0) return null;
  return (
    <section class="card padded stack tight">
      <h2>{kind === "toolset" ? "Tools" : "About"}</h2>
      {error ? (
        <>
          <p class="note bad" role="alert">
            It did not describe itself. {messageOf(error)}
          </p>
          <div class="row">
            <button type="button" onClick={refresh}>
              Ask again
            </button>
          </div>
        </>
      ) : (
        !value && (
          <p class="muted" role="status">
            Asking {name} what it offers…
          </p>
        )
      )}
      {value?.description && <p class="text">{value.description}</p>}
      {value?.tools && <Tools backend={name} tools={value.tools} />}
      {skills.length > 0 && (
        <dl class="offers">
          {skills.map(({ id, name, description }) => (
            <div key={id}>
              <dt class="mono">{name}</dt>
              <dd class="text muted">{description}</dd>
            </div>
          ))}
        </dl>
      )}
    </section>
  );
}

function Tools({ backend, tools }: { backend: string; tools: Tool[] }) {
  const [{ q }] = useQuery();
  const fits = searchFor(q);
  const byName = tools.filter(({ name }) => fits(name));
  const others = tools.filter(
    (one) => !fits(one.name) && fits(one.name, one.title, one.description),
  );
  const found = [...byName, ...others];
  const [shown, more] = useFirstFew(found, 100);
  if (tools.length === 0) return <p class="muted">It has no tools that you may use.</p>;
  return (
    <>
      <Filters>
        <SearchFilter name="q" label="Search tools" />
      </Filters>
      <small role="status">
        {q && `${found.length.toLocaleString()} of `}
        {plural(tools.length, "tool")}
      </small>
      <dl class="offers">
        {shown.map(({ name, description }) => (
          <div key={name}>
            <dt class="mono">
              <a href={withQuery(href("playground", backend), { tool: name })}>{name}</a>
            </dt>
            <dd class="text muted">{description}</dd>
          </div>
        ))}
      </dl>
      {more}
    </>
  );
}
