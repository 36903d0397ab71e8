/** Makes a `Duplex.pause` of a source that can be paused: it flows again once all who paused it resume. */
export function countPauses(source: { pause(): unknown; resume(): unknown }): () => () => void {
  let pauses = 0;
  return () => {
    if (pauses++ === 0) source.pause();
    let isPaused = true;
    return () => {
      if (isPaused && --pauses === 0) source.resume();
      isPaused = false;
    };
  };
}
