import type { Release } from "@proto/core";
import { countUsers } from "@proto/core/internal";

/** A `Duplex`'s `pause`, for a source that several readers may each want stopped. */
export function countPauses(source: { pause(): unknown; resume(): unknown }): () => Release {
  return countUsers({ first: () => source.pause(), last: () => source.resume() });
}
