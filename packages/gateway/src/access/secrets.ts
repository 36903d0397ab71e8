import { unescape as decode } from "node:querystring";
import { type Failure, isJsonObject, type Logger, ProtoError, stringifyJson } from "@proto/core";
import type { LoadedConfig } from "../config/load.js";

/** A shorter one is a placeholder, which may be an ordinary word. */
const minLength = 8;
const secretName =
  /key$|token|secret|password|passwd|credential|authorization|cookie|^(pat|sig|signature)$|_pat$/i;

/** The secrets that a config holds, to be kept out of what backends say in logs and errors. */
export class Secrets {
  readonly #known = new Set<string>();
  #pattern?: RegExp;

  /** Those of earlier configs stay, as their backends may still be running. */
  learn(loaded: LoadedConfig, ...more: string[]): void {
    const found = [...more, ...secretsOf(loaded)];
    for (const secret of found) if (secret.length >= minLength) this.#known.add(secret);
    const longestFirst = [...this.#known].sort((a, b) => b.length - a.length);
    this.#pattern = new RegExp(
      longestFirst
        .map((one) =>
          one.replace(/[^\w]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`),
        )
        .join("|") || "(?!)",
      "g",
    );
  }

  hide(text: string): string {
    return this.#pattern ? text.replace(this.#pattern, "[secret]") : text;
  }

  /** The same failure, unless it holds a secret. The backend's own form of it is then left out. */
  hideIn<Thrown>(thrown: Thrown): Thrown | ProtoError {
    const error = ProtoError.from(thrown, "backend_failed");
    const { message } = this.hideInFailure(error);
    return this.#holdsAny(error)
      ? new ProtoError(error.code, message, { dispatched: error.dispatched })
      : thrown;
  }

  hideInFailure(failure: Failure): Failure {
    return this.#holdsAny(failure)
      ? { code: failure.code, message: this.hide(failure.message) }
      : failure;
  }

  logger(inner: Logger): Logger {
    const at =
      (level: Exclude<keyof Logger, "isLevelEnabled">): Logger["info"] =>
      (fields, message) => {
        const texts = Object.entries(fields).map(([key, value]) => [
          key,
          typeof value === "string" ? this.hide(value) : value,
        ]);
        inner[level](Object.fromEntries(texts), this.hide(message));
      };
    return {
      debug: at("debug"),
      info: at("info"),
      warn: at("warn"),
      error: at("error"),
      isLevelEnabled: inner.isLevelEnabled?.bind(inner),
    };
  }

  #holdsAny({ message, native }: Failure): boolean {
    const text = native ? `${message} ${stringifyJson(native)}` : `${message}`;
    return this.hide(text) !== text;
  }
}

export function secretsOf({ config, declarations }: LoadedConfig): string[] {
  const backends = declarations.map(({ settings }) => settings);
  return [...secretsIn([config.auth, config.store, config.tracing, backends], false)];
}

/** Values under a name such as `apiKey` or `GITHUB_TOKEN`, in a command after such a flag, or in a URL. */
export function* secretsIn(value: unknown, isSecret: boolean): Generator<string> {
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) {
      const flag = /^--?([\w-]+)$/.exec(`${value[index - 1]}`)?.[1];
      yield* secretsIn(item, isSecret || secretName.test(flag ?? ""));
    }
  } else if (isJsonObject(value)) {
    for (const [key, item] of Object.entries(value)) yield* secretsIn(item, secretName.test(key));
  } else if (typeof value === "string") {
    if (isSecret) yield value.replace(/^(Bearer|Basic|Token) +/i, "");
    for (const [, name = "", given = ""] of value.matchAll(/(?:[?&]|--)([\w-]+)[= ]([^&\s]+)/g))
      if (secretName.test(name)) yield given;
    const password = /:\/\/[^/:@\s]*:([^/\s]+)@/.exec(value)?.[1];
    if (password) yield* [password, decode(password)];
  }
}
