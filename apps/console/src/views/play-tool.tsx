import type { Tool } from "@proto/core";
import { useEffect, useLayoutEffect } from "preact/hooks";
import type { Description } from "../api.js";
import { plural } from "../format.js";
import { useRoute } from "../hooks.js";
import { useKept } from "../kept.js";
import { Filters, SearchFilter } from "../parts/filters.js";
import { Empty, Guard, Problem } from "../parts/ui.js";
import { href, path, useQuery, withQuery } from "../place.js";
import { searchFor } from "../search.js";
import { ToolCall } from "./tool-call.js";

/** Asking for its tools may start a backend. */
const listingMs = 60_000;
/** With more tools than this there is a search, which shows as many. */
const fewTools = 10;

export function PlayTool({ name }: { name: string }) {
  const { value, error, refresh } = useRoute<Description>(path("backends", name), 0, listingMs);
  const [query, setQuery] = useQuery();
  const [last, setLast] = useKept(`tool:${name}`, "");
  const tools = value?.tools ?? [];
  const named = (wanted?: string) => tools.find((one) => one.name === wanted);
  const tool = query.tool ? named(query.tool) : (named(last) ?? tools[0]);
  useLayoutEffect(() => {
    if (!tool) return;
    setLast(tool.name);
    if (!query.tool) setQuery({ tool: tool.name }, { replace: true });
  }, [tool?.name, query.tool]);
  // Whoever comes back from an editor may have changed the config, or the server itself.
  useEffect(() => {
    if (!value) return;
    addEventListener("focus", refresh);
    return () => removeEventListener("focus", refresh);
  }, [value]);

  const again = (
    <div>
      <button type="button" onClick={refresh}>
        Ask again
      </button>
    </div>
  );
  if (error)
    return (
      <>
        <Problem error={error} />
        {again}
      </>
    );
  if (!value) return <p class="muted">Asking {name} for its tools…</p>;
  if (tools.length === 0) return <Empty title="No tools">It has none that you may use.</Empty>;
  return (
    <div class="card padded stack tight">
      <Filters>
        <select
          aria-label="Tool"
          value={tool?.name ?? ""}
          onChange={(event) => setQuery({ tool: event.currentTarget.value })}
        >
          {!tool && <option value="">Choose a tool</option>}
          {tools.map((one) => (
            <option key={one.name} value={one.name}>
              {one.name}
            </option>
          ))}
        </select>
        {(tools.length > fewTools || query.find) && <SearchFilter name="find" label="Search" />}
      </Filters>
      {query.find && <Matches toolset={name} tools={tools} search={query.find} />}
      {tool ? (
        <Guard key={tool.name}>
          <ToolCall toolset={name} tool={tool} />
        </Guard>
      ) : (
        <>
          <Problem error={`${name} has no tool named "${query.tool}" that you may use.`} />
          {again}
        </>
      )}
    </div>
  );
}

function Matches({ toolset, tools, search }: { toolset: string; tools: Tool[]; search: string }) {
  const hasAll = searchFor(search);
  const byName = tools.filter(({ name }) => hasAll(name));
  const byAnything = tools.filter(({ name, title, description }) =>
    hasAll(name, title, description),
  );
  const found = [...new Set([...byName, ...byAnything])];
  return (
    <div class="matches">
      <small role="status">
        {plural(found.length, "tool")} found
        {found.length > fewTools && `, of which these are first`}
      </small>
      {found.slice(0, fewTools).map(({ name, description }) => (
        <a key={name} href={withQuery(href("playground", toolset), { tool: name })}>
          <strong>{name}</strong> <span class="muted">{description}</span>
        </a>
      ))}
    </div>
  );
}
