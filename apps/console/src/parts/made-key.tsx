import { useEffect, useRef } from "preact/hooks";
import { CopyButton } from "./copy.js";

export interface Made {
  name: string;
  key: string;
}

/** The one time that a key's text is shown. It is only ever in this view's state. */
export function MadeKey({ made, onDone }: { made: Made; onDone(): void }) {
  const card = useRef<HTMLElement>(null);
  const text = useRef<HTMLElement>(null);
  useEffect(() => {
    card.current?.focus();
    // A browser may keep a page that was left, and show it again on Back.
    addEventListener("pagehide", onDone);
    return () => removeEventListener("pagehide", onDone);
  }, []);

  return (
    <section
      ref={card}
      class="card padded stack tight made"
      aria-label="Your new key"
      tabIndex={-1}
    >
      <h2>The key for {made.name}</h2>
      <p>Copy it now. It is shown only once, and the gateway keeps only its hash.</p>
      <code ref={text} class="code">
        {made.key}
      </code>
      <div class="row">
        <CopyButton from={text} class="primary" />
        {/* The second half of a double click on the form must not throw the key away. */}
        <button type="button" onClick={({ detail }) => detail <= 1 && onDone()}>
          Done
        </button>
      </div>
    </section>
  );
}
