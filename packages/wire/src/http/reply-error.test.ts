import { expect, test } from "vitest";
import { replyError } from "./reply-error.js";

const errorOf = (status, { method = "POST", headers = {}, details } = {}) =>
  replyError({ status, method, header: (name) => headers[name] }, "far", details);

test.each([
  [400, "backend_failed", false],
  [401, "backend_failed", false],
  [429, "rate_limited", false],
  [500, "backend_failed", true],
  [502, "unavailable", true],
  [503, "unavailable", false],
  [504, "timeout", true],
  [524, "unavailable", true],
])("%i is %s, and whether a POST may have been acted on", (status, code, dispatched) => {
  expect(errorOf(status)).toMatchObject({ code, dispatched });
  expect(errorOf(status, { method: "GET" })).toMatchObject({ code, dispatched: false });
});

test.each([
  [{ "retry-after": "7" }, 7000],
  [{ "retry-after": "1.5" }, 1500],
  [{ "retry-after": "7", "retry-after-ms": "250" }, 250],
  [{ "retry-after": "Wed, 21 Oct 2015 07:28:00 GMT" }, 0],
  [{ "retry-after": "soon" }, undefined],
  [{}, undefined],
])("%j asks for a wait of %j ms", (headers, ms) => {
  expect(errorOf(503, { headers }).retryAfterMs).toBe(ms);
});

test("a date to retry at is counted from now", () => {
  const headers = { "retry-after": new Date(Date.now() + 3_600_000).toUTCString() };
  expect(Math.round(errorOf(429, { headers }).retryAfterMs / 60_000)).toBe(60);
});

test("the backend's words are passed on, unless they are about the credentials", () => {
  const details = { reason: "Bad sk-123." };
  expect(errorOf(400, { details }).message).toContain("Bad sk-123.");
  expect(errorOf(401, { details }).message).toBe('"far" refused the credentials (HTTP 401).');
});
