import { createHash } from "node:crypto";
import { type HttpResponse, ProtoError } from "@proto/core";
import type { Route, RouteCall } from "@proto/wire";

/** Gives the console's static files by name, of which `index.html` is the page. */
export type LoadConsole = () => Promise<{ files: Record<string, { type: string; text: string }> }>;

/** The page holds an operator's key and shows what agents wrote, so it may run only its own script. */
const policy = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
];

const headers = {
  "content-security-policy": policy.join("; "),
  "x-frame-options": "DENY",
  "x-content-type-options": "nosniff",
  "cross-origin-opener-policy": "same-origin",
  "referrer-policy": "same-origin",
  "cache-control": "no-cache",
};

/** The files are the same for everyone, and take no key. */
export function pageRoutes(load: LoadConsole): Record<string, Route> {
  const tags = new Map<string, string>();

  async function page({
    request,
    params: { file: name = "index.html" },
  }: RouteCall): Promise<HttpResponse> {
    // Every address in the page is relative, so that it works under any prefix. That fixes its own.
    if (request.path === "/console/") return { status: 308, headers: { location: "../console" } };
    const { files } = await load();
    const file = Object.hasOwn(files, name) ? files[name] : undefined;
    if (!file) throw new ProtoError("not_found", "Nothing is served at this path.");
    const etag =
      tags.get(name) ?? `"${createHash("sha256").update(file.text).digest("base64url")}"`;
    tags.set(name, etag);
    const own = { ...headers, etag, "content-type": file.type };
    // A proxy that compresses the file puts `W/` before its tag.
    if (request.header("if-none-match")?.includes(etag)) return { status: 304, headers: own };
    return { status: 200, headers: own, body: file.text };
  }
  return { "GET,HEAD /console": { public: page }, "GET,HEAD /console/{file}": { public: page } };
}
