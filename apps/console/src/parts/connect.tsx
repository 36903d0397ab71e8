import { useState } from "preact/hooks";
import type { Status } from "../api.js";
import { useMe } from "../hooks.js";
import { snippetsFor } from "../snippets.js";

export function Connect({ backend }: { backend: Status }) {
  const snippets = snippetsFor(backend, useMe().gateway);
  const [client, setClient] = useState("");
  const [copied, setCopied] = useState("");
  const shown = snippets.find((one) => one.client === client) ?? snippets[0];
  if (!shown) return null;
  const copy = () => navigator.clipboard.writeText(shown.code).then(() => setCopied(shown.code));
  return (
    <section class="card padded stack tight">
      <div class="row spread">
        <h2>Connect a client</h2>
        {isSecureContext && (
          <button type="button" class="small" onClick={copy}>
            {copied === shown.code ? "Copied" : "Copy"}
          </button>
        )}
      </div>
      <div class="segments">
        {snippets.map(({ client }) => (
          <button
            key={client}
            type="button"
            aria-pressed={client === shown.client}
            onClick={() => setClient(client)}
          >
            {client}
          </button>
        ))}
      </div>
      <pre class="code">{shown.code}</pre>
      <small>{shown.hint}</small>
    </section>
  );
}
