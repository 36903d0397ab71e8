import type { Adapter, Sample } from "./adapter.js";
import type { Json } from "./json.js";
import type { Limits } from "./limits.js";
import { parseJson } from "./parse-json.js";

export type Detection =
  | { kind: "match"; protocol: string }
  | { kind: "ambiguous"; candidates: string[] }
  | { kind: "unknown" };

/** Asks each adapter whether an input is its own. Only the strongest claims count; a tie is kept. */
export function detect(
  input: Omit<Sample, "json">,
  adapters: readonly Adapter[],
  limits?: Pick<Limits, "jsonDepth">,
): Detection {
  const sample = { ...input, json: asJson(input.bytes, limits) };
  const claims = adapters.map((adapter) => ({ adapter, claim: adapter.detect?.(sample) }));
  const strongest = claims.some(({ claim }) => claim === "certain") ? "certain" : "possible";
  const candidates = claims.flatMap(({ adapter, claim }) =>
    claim === strongest ? adapter.name : [],
  );
  const [protocol] = candidates;
  if (protocol === undefined) return { kind: "unknown" };
  return candidates.length === 1 ? { kind: "match", protocol } : { kind: "ambiguous", candidates };
}

function asJson(
  bytes: Uint8Array,
  limits: Pick<Limits, "jsonDepth"> | undefined,
): Json | undefined {
  try {
    return parseJson(new TextDecoder().decode(bytes), limits);
  } catch {
    // Not every protocol is JSON.
    return undefined;
  }
}
