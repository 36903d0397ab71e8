import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

/** Longer than it takes to notice a change, and to hold back a click that was already decided on. */
const settleMs = 700;

/**
 * Whether an element has been where it is for long enough that a click on it was aimed at it. It
 * moves when something above it changes, and when the page gets shorter and so scrolls by itself.
 */
export function useSteady(element: RefObject<HTMLElement | null>): boolean {
  const [isSteady, setSteady] = useState(false);
  const last = useRef<{ top?: number; pageHeight: number; timer?: ReturnType<typeof setTimeout> }>({
    pageHeight: 0,
  });
  function measure(): void {
    const was = last.current;
    const top = Math.round((element.current?.getBoundingClientRect().top ?? 0) + scrollY);
    const pageHeight = document.documentElement.scrollHeight;
    const hasSlid = pageHeight < was.pageHeight && scrollY + innerHeight >= pageHeight - 1;
    if (top !== was.top || hasSlid) {
      setSteady(false);
      clearTimeout(was.timer);
      was.timer = setTimeout(() => setSteady(true), settleMs);
    }
    Object.assign(was, { top, pageHeight });
  }
  useLayoutEffect(measure);
  useEffect(() => {
    const observer = new ResizeObserver(measure);
    // What moves it resizes something around it, but not the page if that is shorter than the window.
    for (let one = element.current; one; one = one.parentElement) observer.observe(one);
    return () => observer.disconnect();
  }, []);
  return isSteady;
}
