import type { RefObject } from "preact";
import { useState } from "preact/hooks";

interface Props {
  /** The element whose text is copied. */
  from: RefObject<HTMLElement | null>;
  class: string;
}

/** Where a page may not use the clipboard, it selects the text instead. */
export function CopyButton({ from, class: style }: Props) {
  const [label, setLabel] = useState("Copy");
  async function copy(): Promise<void> {
    const element = from.current;
    if (!element) return;
    try {
      await navigator.clipboard.writeText(element.textContent);
      setLabel("Copied");
    } catch {
      // Only a page on HTTPS or loopback has the clipboard.
      getSelection()?.selectAllChildren(element);
      setLabel("Selected: now copy it");
    }
  }
  return (
    <button type="button" class={style} aria-live="polite" onClick={copy}>
      {label}
    </button>
  );
}
