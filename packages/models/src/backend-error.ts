import {
  type ErrorCode,
  isJsonObject,
  type JsonObject,
  ProtoError,
  stringifyJson,
} from "@proto/core";
import { objectOf, stringOf } from "@proto/core/internal";
import { statusError } from "@proto/wire";
import { reasonIn, refusesKey } from "@proto/wire/internal";
import { ModelError, type ModelErrorOptions } from "./errors.js";
import { isOverflow } from "./overflow.js";

export interface ErrorSource {
  name: string;
  protocol: string;
  /** The HTTP status that each of its own codes stands for. */
  statuses?: Readonly<Record<string, number>>;
}

/** The status that an error inside a stream would have had, by its type or code. */
const statusesByWord: [RegExp, number][] = [
  [/overloaded_error/, 529],
  [/overloaded|slow_down|unavailable/i, 503],
  [/rate_limit|quota|resource_exhausted/i, 429],
  [/billing/, 402],
  [/authentication|invalid_api_key/, 401],
  [/permission/i, 403],
  [/not_found/i, 404],
  [/too_large/, 413],
  [/invalid|context|bad_?request/i, 400],
];

const spent =
  /insufficient_quota|arrearage|freetieronly|credit balance is too low|insufficient balance/i;

/** OpenRouter's 402 and OpenAI's 429 for a request that is too large, where a smaller one is taken. */
const asksTooMuch = /or fewer max_tokens|^request too large/i;

/** A request that is refused for what it says is not offered to one backend after another. */
const moderated = /flagged|moderat|guardrail|safety|content.?(policy|filter)/i;

interface Answered extends ModelErrorOptions {
  status?: number;
  /** What the caller had a say in, of the request. */
  sent?(): string;
}

/**
 * What a backend's error means to our caller. Without a `status`, it came inside a reply that had
 * begun well. A key that is refused is our misconfiguration, and the text about it may quote the key.
 */
export function backendError(
  { name, protocol, statuses }: ErrorSource,
  body: JsonObject,
  { status: given, retryAfterMs, isRetryable, sent }: Answered = {},
): ProtoError {
  const error = isJsonObject(body.error) ? body.error : body;
  const said = reasonIn(body);
  const own = error.code ?? objectOf(body.base_resp).status_code;
  const words = [error.type, own, error.status].filter(Boolean).join(" ");
  const numbered = Number(own) >= 400 && Number(own) < 600 ? Number(own) : statuses?.[`${own}`];
  const status = given ?? numbered ?? statusesByWord.find(([form]) => form.test(words))?.[1] ?? 500;
  const usual = statusError(status, name);
  const all = `${words} ${said ?? ""}`;

  const isSpent = status === 402 || spent.test(all);
  // An error may quote the request, and a caller's own words must not put a key out of use.
  const blameKey = (isSaidIn: (text: string) => boolean) =>
    [401, 402, 429].includes(status) || !isSaidIn(sent?.() ?? "") ? "key" : "request";
  if (refusesKey(status, all)) {
    const fault = blameKey((text) => refusesKey(status, text));
    return statusError(status === 403 ? status : 401, name).with({ fault });
  }
  if (status === 403 && !isSpent) {
    const message = said ? `"${name}" refused the request (HTTP 403): ${said}` : usual.message;
    const fault = moderated.test(all) ? "request" : "access";
    return new ProtoError("backend_failed", message, { fault });
  }

  // A body in a form of its own still says more than its status.
  const hasMore = Object.values(error).some(Boolean);
  const message =
    said ?? (hasMore ? `${usual.message} ${stringifyJson(error).slice(0, 500)}` : usual.message);
  const isWhole = isJsonObject(body.error) && typeof body.error.message === "string";
  const reply = isWhole
    ? { protocol, status, body: { ...body, error: { ...error, message } } }
    : undefined;
  const details = {
    param: stringOf(error.param),
    code: stringOf(own),
    isRetryable,
    reply,
    retryAfterMs,
    source: said === undefined ? undefined : { name, status: given },
  };
  const failure = (code: ErrorCode, more?: ModelErrorOptions) =>
    new ModelError(code, message, { ...details, ...more });
  // Clients know a spent quota only by these statuses.
  const isKnown = status === 402 || status === 429;
  const isTooMuch = asksTooMuch.test(message);
  if (isSpent) {
    const fault = isTooMuch ? "request" : blameKey((text) => spent.test(text));
    return failure("rate_limited", { kind: "quota", reply: isKnown ? reply : undefined, fault });
  }
  if (status === 429) return failure("rate_limited", { fault: isTooMuch ? "request" : "rate" });
  if (isOverflow(all, { isCertain: (given ?? numbered ?? 0) >= 500 })) {
    const asRefusal = reply && { ...reply, status: 400 };
    return failure("invalid_request", { kind: "context", isRefusal: true, reply: asRefusal });
  }
  if (status === 529 || status === 503) return failure("unavailable", { kind: "overloaded" });
  // A server that fills in a chat template reports what the template refuses as its own failure.
  const isRefusal = said !== undefined && [400, 422, 500, 501, 502].includes(status);
  // A call to a model has no effect, so whatever went wrong on its side may be tried again.
  if (status >= 500 || status === 408 || status === 409) {
    const fault = usual.code === "unavailable" ? undefined : "request";
    return failure("unavailable", { isRefusal: isRefusal && refuses.test(message), fault });
  }
  if (status === 404) return failure("not_found", { isRefusal: true });
  if (status === 413) return failure("too_large");
  return failure(status >= 400 ? "invalid_request" : "backend_failed", { isRefusal });
}

/** A failure that passes by itself would make any mend look right, so only plain words count there. */
const refuses =
  /\bmust\b|not (support|implement)|unsupported|unexpected role|jinja|template|not allowed|can only|is invalid for/i;
