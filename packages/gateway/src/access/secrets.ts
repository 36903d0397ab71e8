import { secretsIn } from "@proto/core";
import type { LoadedConfig } from "../config/load.js";

/** The secrets that a config holds, to be kept out of what backends say in logs and errors. */
export function secretsOf({ config, declarations }: LoadedConfig): string[] {
  const backends = declarations.map(({ settings }) => settings);
  // A child's variable may hold one under any name, such as STRIPE_SK.
  const variables = backends.flatMap(({ env }) => Object.values(env ?? {}));
  return [
    ...secretsIn([config.auth, config.store, config.tracing, backends]),
    ...keyLikeWords(variables.filter((value) => typeof value === "string").join(" ")),
  ];
}

/** The words with a long run of both letters and digits, which no name or version has. */
export function keyLikeWords(text: string): string[] {
  const isRandom = (run: string) => run.length >= 16 && /\d/.test(run) && /[a-z]/i.test(run);
  return text.split(/[^\w+-]/).filter((word) => word.split(/[_+-]/).some(isRandom));
}
