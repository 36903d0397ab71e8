import { useCallback, useLayoutEffect, useRef, useState } from "preact/hooks";

export interface Following {
  /** The reader has left the end, and the page stays where they put it. */
  isAway: boolean;
  /** Goes to the end, and follows it again. */
  toEnd(): void;
}

const page = document.documentElement;

/**
 * While `isOn`, keeps the end of a growing page in view. The reader stops that by scrolling up,
 * selecting text or unfolding something, and takes it up again by scrolling to the end.
 */
export function useFollowEnd(isOn = true): Following {
  const [isAway, setIsAway] = useState(false);
  const isFollowing = useRef(true);
  const follow = useCallback((wanted: boolean) => {
    isFollowing.current = wanted;
    // The browser's own corrections would look like the reader's scrolling.
    page.style.overflowAnchor = wanted ? "none" : "";
    setIsAway(!wanted);
  }, []);

  useLayoutEffect(() => {
    if (!isOn) return;
    let height = page.scrollHeight;
    let top = scrollY;
    const isWithin = (pixels: number) => scrollY + innerHeight >= height - pixels;
    const observer = new ResizeObserver(() => {
      height = page.scrollHeight;
      if (isFollowing.current) scrollTo(0, height);
      else if (isWithin(2)) follow(true);
      top = scrollY;
    });
    const onScroll = () => {
      // A page that has shrunk moves up by itself, and one that grows runs ahead of the reader.
      height = Math.min(height, page.scrollHeight);
      if (scrollY < top && !isWithin(2)) follow(false);
      else if (scrollY > top && isWithin(48)) follow(true);
      top = scrollY;
    };
    const onClick = ({ target }: Event) => {
      if (target instanceof Element && target.closest("summary, .unfold")) follow(false);
    };
    const onSelect = () => {
      if (getSelection()?.isCollapsed === false) follow(false);
    };

    const left = new AbortController();
    const { signal } = left;
    document.addEventListener("scroll", onScroll, { signal });
    document.addEventListener("click", onClick, { signal, capture: true });
    document.addEventListener("selectionchange", onSelect, { signal });
    observer.observe(document.body);
    follow(isFollowing.current);
    return () => {
      left.abort();
      observer.disconnect();
      page.style.overflowAnchor = "";
    };
  }, [isOn, follow]);

  const toEnd = useCallback(() => {
    follow(true);
    scrollTo(0, page.scrollHeight);
  }, [follow]);
  return { isAway: isOn && isAway, toEnd };
}
