import { stringifyJson } from "@proto/core";
import { useMemo, useRef } from "preact/hooks";
import type { Description, Status } from "../api.js";
import { exampleFor } from "../example.js";
import { cautionFor, safestTool } from "../example-tool.js";
import { type Loaded, useMe } from "../hooks.js";
import { href, useQuery, withQuery } from "../place.js";
import { type Snippet, snippetsFor } from "../snippets.js";
import { CopyButton } from "./copy.js";

interface Props {
  backend: Status;
  described: Loaded<Description>;
}

export function Connect({ backend, described }: Props) {
  const snippets = snippetsFor(backend, useMe().gateway);
  const [{ client }, setQuery] = useQuery();
  const shown = snippets.find((one) => one.client === client) ?? snippets[0];
  if (!shown) return null;
  const { code, hint } = shown;
  return (
    <section class="card padded stack tight" aria-label="Connect a client">
      <h2>Connect a client</h2>
      <div class="segments">
        {snippets.map(({ client }) => (
          <button
            key={client}
            type="button"
            aria-pressed={client === shown.client}
            onClick={() => setQuery({ client })}
          >
            {client}
          </button>
        ))}
      </div>
      {typeof code === "string" ? (
        <Code code={code} hint={hint} />
      ) : backend.kind === "toolset" ? (
        <ToolCall toolset={backend.name} described={described} code={code} hint={hint} />
      ) : (
        <Code code={code("Hello")} hint={hint} />
      )}
    </section>
  );
}

interface CallProps {
  toolset: string;
  described: Loaded<Description>;
  code: Exclude<Snippet["code"], string>;
  hint: string;
}

/** A snippet that calls one of a toolset's tools, or why there is none. */
function ToolCall({ toolset, described, code, hint }: CallProps) {
  const { value, error } = described;
  const [{ tool: wanted }, setQuery] = useQuery();
  const tools = value?.tools ?? [];
  const { tool, example } = useMemo(() => {
    const tool = wanted ? tools.find(({ name }) => name === wanted) : safestTool(tools);
    return { tool, example: tool && exampleFor(tool.inputSchema) };
  }, [value, wanted]);
  if (error) return <p class="note wait">No tools are known, so there is no example.</p>;
  if (!value) return <p class="muted">Asking {toolset} for its tools…</p>;
  if (tools.length === 0)
    return <p class="note wait">It has no tools that you may use, so there is no example.</p>;
  const caution = tool && cautionFor(tool);
  return (
    <>
      <label class="field">
        <span>Tool to call</span>
        <select
          value={tool?.name ?? ""}
          onChange={(event) => setQuery({ tool: event.currentTarget.value })}
        >
          {!tool && <option value="">Choose a tool</option>}
          {tools.map(({ name }) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
      </label>
      {!tool ? (
        <p class="note wait">
          {wanted
            ? `It has no tool named ${wanted} that you may use.`
            : "None of its tools is known to be harmless, so choose one yourself."}
        </p>
      ) : example ? (
        <>
          {caution && <p class="note wait">{caution}</p>}
          <Code code={code(stringifyJson({ tool: tool.name, arguments: example }))} hint={hint} />
        </>
      ) : (
        <p class="note wait">
          No example could be made that passes this tool's schema.{" "}
          <a href={withQuery(href("playground", toolset), { tool: tool.name })}>Use its form.</a>
        </p>
      )}
    </>
  );
}

function Code({ code, hint }: { code: string; hint: string }) {
  const text = useRef<HTMLPreElement>(null);
  return (
    <>
      <pre ref={text} class="code">
        {code}
      </pre>
      <div class="snippet-foot">
        <small>{hint}</small>
        <CopyButton key={code} from={text} class="small" />
      </div>
    </>
  );
}
