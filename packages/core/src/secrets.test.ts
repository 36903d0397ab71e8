import { expect, test } from "vitest";
import { ProtoError } from "./errors.js";
import { Redactor, secretsIn } from "./secrets.js";

test.for([
  [{ apiKey: "one", nested: { clientSecret: "two" } }, ["one", "two"]],
  [{ env: { GITHUB_TOKEN: "one", GH_PAT: "two", DB_PASS: "three" } }, ["one", "two", "three"]],
  [{ command: ["x", "--api-key", "one", "--token=two"] }, ["one", "two"]],
  [{ command: "x --password one" }, ["one"]],
  [{ headers: { Authorization: "Bearer one", "X-Auth": "Custom two" } }, ["one", "two"]],
  [{ headers: { "x-key-id": "one", "X-Amz-Signature": "two" } }, ["one", "two"]],
  [{ url: "http://h/?authCode=a%2Fb&v=1" }, ["a%2Fb", "a/b"]],
  [{ url: "postgres://user:p%40ss@h/db" }, ["p%40ss", "p@ss"]],
  [{ url: "postgres://user:100%@h/db" }, ["100%"]],
])("the secrets of %j are %j", ([settings, secrets]) => {
  expect(secretsIn(settings)).toEqual(secrets);
});

test("a name that only looks like a secret's is passed over", () => {
  const settings = {
    auth: "anonymous",
    env: { GIT_AUTHOR_NAME: "somebody", PWD: "/home/somebody", PATH: "/usr/local/bin" },
    headers: { "x-design": "material", "x-bypass-cache": "whenever" },
    url: "http://h/?keyword=anything&author=somebody",
    command: ["x", "--auth", "anonymous"],
  };
  expect(secretsIn(settings)).toEqual([]);
});

test("a secret is replaced as it is, in JSON and in a URL", () => {
  const secret = 'a"b/c+d(e)';
  const said = `${secret} ${JSON.stringify(secret)} ?k=${encodeURIComponent(secret)}`;
  expect(new Redactor([secret]).text(said)).toBe('[secret] "[secret]" ?k=[secret]');
});

test("a short placeholder stays, and a secret that begins with another goes whole", () => {
  const redactor = new Redactor(["none", "12345678"]);
  redactor.add(["12345678-more"]);
  expect(redactor.text("none 12345678-more 12345678")).toBe("none [secret] [secret]");
});

test("a redacted error still says whether and when the call may be repeated", () => {
  const error = new ProtoError("rate_limited", "No: 12345678", {
    cause: new Error("12345678"),
    dispatched: true,
    retryAfterMs: 3000,
  });
  const redacted = new Redactor(["12345678"]).error(error);
  expect(redacted).toMatchObject({
    code: "rate_limited",
    message: "No: [secret]",
    dispatched: true,
    retryAfterMs: 3000,
  });
  expect(redacted.cause).toBeUndefined();
  expect(new Redactor(["87654321"]).error(error)).toBe(error);
});

test("the backend's own form of a failure is left out if it holds a secret", () => {
  const secret = 'with "quotes"';
  const failure = { code: "forbidden", message: "No.", native: { mcp: { data: secret } } };
  expect(new Redactor([secret]).failure(failure)).toEqual({ code: "forbidden", message: "No." });
});
