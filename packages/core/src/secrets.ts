import { type Failure, ProtoError } from "./errors.js";
import { isJsonObject, stringifyJson } from "./json.js";
import type { Logger } from "./logger.js";

/** A shorter secret is a placeholder, which may be an ordinary word. */
const minLength = 8;

/** The names of settings, variables and flags that hold a secret. */
const secretName =
  /key$|token|secret|password|passwd|passphrase|credential|authorization|cookie|^(sig|signature)$|(^|_)(pat|pass)$/i;

/** In the name of a header or a query parameter these words mean one too. */
const secretWord =
  /(^|[^a-z])(o?auth(n|z|entication)?|(api)?keys?|sig(n|nature)?|pass(code)?)([^a-z]|$)/i;

/** So do these inside a word, as in `accesskeyid`, unless the value is short, as in `authuser=0`. */
const secretPart = /auth|key|sig|pass/i;

/** Words that have such a part by chance. `bypass` alone is not one, as it often names a token. */
const ordinaryWord = /\b(author|design|assignee|keyword|bypass-cache)s?\b/gi;

/** A header in a command line: in quotes, as all of an argument, or up to a blank. */
const headerFlag = /^--headers?=(?!["'])(.+)|(?:--headers?| -H)[= ](?:"([^"]*)"|'([^']*)'|(\S+))/g;

/** Whether a header or a query parameter holds a secret. */
function isSecretField(name: string, value: string): boolean {
  const words = name.replace(/_|(?<=[a-z])(?=[A-Z])/g, "-");
  if (secretName.test(name) || secretWord.test(words)) return true;
  const rest = words.replace(ordinaryWord, "");
  return value.length >= minLength && secretPart.test(rest);
}

/**
 * The secrets in settings: values under a name such as `apiKey` or `GITHUB_TOKEN`, after such a flag in a
 * command, in a header, or in a URL's query or password.
 */
export function secretsIn(settings: unknown): string[] {
  return [...new Set(find(settings, false))];
}

function* find(value: unknown, isSecret: boolean): Generator<string> {
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) {
      const flag = /^--?([\w-]+)$/.exec(`${value[index - 1]}`)?.[1];
      yield* find(item, isSecret || secretName.test(flag ?? ""));
      if (/^(headers?|H)$/.test(flag ?? "")) yield* findInHeaderLine(`${item}`);
    }
  } else if (isJsonObject(value)) {
    for (const [key, item] of Object.entries(value)) {
      if (key === "headers" && isJsonObject(item)) yield* findInHeaders(item);
      else yield* find(item, secretName.test(key));
    }
  } else if (typeof value === "string") {
    if (isSecret) yield value.trim().replace(/^(Bearer|Basic|Token) +/i, "");
    yield* findInText(value);
  }
}

function* findInHeaders(headers: object): Generator<string> {
  for (const [name, value] of Object.entries(headers)) {
    // YAML reads a value that is all digits as a number.
    yield* find(typeof value === "object" ? value : `${value}`, isSecretField(name, `${value}`));
  }
}

/** A header as a program's argument gives it. A variable there is for the program, and no secret. */
function* findInHeaderLine(line: string): Generator<string> {
  const [, name, value = ""] = /^([\w-]+):\s*(.+)/.exec(line) ?? [];
  if (name && !/^(\w+ )?\$\{?\w+\}?$/.test(value)) yield* findInHeaders({ [name]: value });
}

/** Reads `text` as a command line, and as a URL or a text with URLs in it. */
function* findInText(text: string): Generator<string> {
  for (const [, flag = "", given = ""] of text.matchAll(/--([\w.-]+)[= ](?=([^&\s]+))/g)) {
    if (secretName.test(flag)) yield* [given, decode(given)];
  }
  for (const [, ...lines] of text.matchAll(headerFlag)) yield* findInHeaderLine(lines.join(""));
  for (const [, name = "", given = ""] of text.matchAll(/[?&]([^?&=\s]+)[= ](?=([^&\s]+))/g)) {
    if (!isSecretField(decode(name), given)) continue;
    // Some servers read a "+" as a space, and some do not.
    yield* [given, decode(given), decode(given.replaceAll("+", " "))];
  }
  // Where the text is one URL, a value may have a space in it, and ends at a "#".
  if (/^\s*https?:/i.test(text) && URL.canParse(text)) {
    for (const [name, given] of new URL(text).searchParams) {
      if (given && isSecretField(name, given)) yield given;
    }
  }
  const password = /:\/\/[^/:@\s]*:([^/\s]+)@/.exec(text)?.[1];
  if (password) yield* [password, decode(password)];
}

/** Undoes percent-encoding. Unlike `decodeURIComponent`, it passes over a "%" that begins no escape. */
function decode(text: string): string {
  return (
    new URLSearchParams(`text=${text.replace(/[+&]/g, encodeURIComponent)}`).get("text") ?? text
  );
}

/** Replaces the secrets that it knows with `[secret]`, in what a backend says. */
export class Redactor {
  readonly #known = new Set<string>();
  readonly #forms: string[];
  #pattern?: RegExp;

  /** Whatever fits one of `forms` is hidden too. Their flags are not used. */
  constructor(secrets: string[] = [], forms: RegExp[] = []) {
    this.#forms = forms.map(({ source }) => source);
    this.add(secrets);
  }

  /**
   * Each is also found as it is written inside a JSON string or a URL, and without its first word, since
   * whoever quotes it may leave out a scheme such as "Bearer". So is each of its lines, as a
   * child's output is read by the line.
   */
  add(secrets: string[]): void {
    const forms = secrets.flatMap((secret) => [
      secret,
      secret.trim().replace(/^\w+ +/, ""),
      ...secret.split("\n").map((line) => line.trim()),
    ]);
    for (const secret of forms.filter(({ length }) => length >= minLength)) {
      this.#known.add(secret);
      this.#known.add(JSON.stringify(secret).slice(1, -1));
      // Half of a surrogate pair cannot be encoded.
      if (!/\p{Surrogate}/u.test(secret)) this.#known.add(encodeURIComponent(secret));
    }
    if (this.#known.size + this.#forms.length === 0) return;
    const longestFirst = [...this.#known].sort((a, b) => b.length - a.length);
    const escaped = longestFirst.map((secret) => secret.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    this.#pattern = new RegExp([...this.#forms, ...escaped].join("|"), "g");
  }

  text(text: string): string {
    return this.#pattern ? text.replace(this.#pattern, "[secret]") : text;
  }

  /** The same failure, unless it holds a secret. The backend's own form of it is then left out. */
  failure(failure: Failure): Failure {
    if (!this.#isIn(failure)) return failure;
    const { code, message, retryAfterMs } = failure;
    return new ProtoError(code, this.text(message), { retryAfterMs }).toJSON();
  }

  /** As `failure`, for what was thrown. Its cause is left out too. */
  error<Thrown>(thrown: Thrown): Thrown | ProtoError {
    const error = ProtoError.from(thrown, "backend_failed");
    if (!this.#isIn(error)) return thrown;
    const { code, message, dispatched, offset, retryAfterMs, isAnswer, isSpent, fault } = error;
    const kept = {
      dispatched,
      offset,
      retryAfterMs,
      isAnswer,
      isSpent,
      fault,
      source: error.source,
    };
    return new ProtoError(code, this.text(message), kept);
  }

  /** A logger that redacts each message, and each field that is a text. */
  logger(inner: Logger): Logger {
    const at =
      (level: Exclude<keyof Logger, "isLevelEnabled">): Logger["info"] =>
      (fields, message) => {
        const redacted = Object.entries(fields).map(([key, value]) => [
          key,
          typeof value === "string" ? this.text(value) : value,
        ]);
        inner[level](Object.fromEntries(redacted), this.text(message));
      };
    return {
      debug: at("debug"),
      info: at("info"),
      warn: at("warn"),
      error: at("error"),
      isLevelEnabled: inner.isLevelEnabled?.bind(inner),
    };
  }

  #isIn({ message, native }: Failure): boolean {
    const text = native ? `${message} ${stringifyJson(native)}` : `${message}`;
    return this.text(text) !== text;
  }
}
