import { useLayoutEffect, useState } from "preact/hooks";

export interface Following {
  /** The reader has left the end, and the page stays where they put it. */
  isAway: boolean;
  /** Goes to the end, and follows it again. */
  toEnd(): void;
  /** Keeps the start of an element in view instead, or with none the end again. A reader who is away stays so. */
  pin(element?: Element | null): void;
}

const page = document.documentElement;

/**
 * While `isOn`, keeps the end of a growing page in view. The reader stops that by scrolling up,
 * selecting text or unfolding something, and takes it up again by scrolling to the end.
 */
export function useFollowEnd(isOn = true): Following {
  const [isAway, setIsAway] = useState(false);
  const [{ start, toEnd, pin }] = useState(() => createFollower(setIsAway));
  useLayoutEffect(() => (isOn ? start() : undefined), [isOn, start]);
  return { isAway: isOn && isAway, toEnd, pin };
}

function createFollower(setIsAway: (isAway: boolean) => void) {
  let isFollowing = true;
  let pinned: Element | null | undefined;
  let height = 0;
  let top = 0;
  const isWithin = (pixels: number) => scrollY + innerHeight >= height - pixels;

  function follow(wanted: boolean): void {
    isFollowing = wanted;
    pinned = undefined;
    // The browser's own corrections would look like the reader's scrolling.
    page.style.overflowAnchor = wanted ? "none" : "";
  }

  function notePlace(): void {
    top = scrollY;
    setIsAway(!isFollowing && !isWithin(2));
  }

  function keepUp(): void {
    height = page.scrollHeight;
    if (!isFollowing && isWithin(2)) follow(true);
    if (pinned) pinned.scrollIntoView();
    else if (isFollowing) scrollTo(0, height);
    notePlace();
  }

  function onScroll(): void {
    // A page that has shrunk moves up by itself, and one that grows runs ahead of the reader.
    height = Math.min(height, page.scrollHeight);
    if (scrollY > top && isWithin(pinned ? 2 : 48)) follow(true);
    else if ((pinned ? scrollY !== top : scrollY < top) && !isWithin(2)) follow(false);
    notePlace();
  }

  function onClick({ target }: Event): void {
    if (target instanceof Element && target.closest("summary, .unfold")) follow(false);
  }

  function onSelect(): void {
    if (getSelection()?.isCollapsed === false) follow(false);
  }

  return {
    start(): () => void {
      const left = new AbortController();
      const { signal } = left;
      document.addEventListener("scroll", onScroll, { signal });
      document.addEventListener("click", onClick, { signal, capture: true });
      document.addEventListener("selectionchange", onSelect, { signal });
      const observer = new ResizeObserver(keepUp);
      observer.observe(document.body);
      follow(true);
      notePlace();
      return () => {
        left.abort();
        observer.disconnect();
        page.style.overflowAnchor = "";
      };
    },
    toEnd(): void {
      follow(true);
      keepUp();
    },
    pin(element?: Element | null): void {
      const wasPinned = pinned;
      pinned = isFollowing ? element : undefined;
      if (pinned || wasPinned) keepUp();
    },
  };
}
