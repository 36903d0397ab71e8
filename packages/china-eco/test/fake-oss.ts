// One bucket of OSS. It checks V4 signatures by the published rules, and shares no code with the SDK.
import { createHash, createHmac } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { serve } from "./support.js";

export const account = {
  bucket: "examplebucket",
  region: "cn-hangzhou",
  accessKeyId: "testid",
  accessKeySecret: "testsecret",
};

const encode = (text) =>
  encodeURIComponent(text).replace(
    /[!'()*]/g,
    (c) => `%${c.charCodeAt(0).toString(16).toUpperCase()}`,
  );
const escaped = (text) => text.replace(/[&<>]/g, (c) => `&#${c.charCodeAt(0)};`);
const sorted = (entries) => entries.toSorted(([a], [b]) => (a < b ? -1 : 1));
const scopeOf = (time) => [time.slice(0, 8), account.region, "oss", "aliyun_v4_request"];

export function signature({ method, key, query, headers, time }) {
  const canonical = [
    method,
    `/${account.bucket}/${key.split("/").map(encode).join("/")}`,
    sorted(query)
      .map(([name, value]) => (value ? `${encode(name)}=${encode(value)}` : encode(name)))
      .join("&"),
    sorted(Object.entries(headers))
      .filter(([name]) => /^(content-type|content-md5|x-oss-.*)$/.test(name))
      .map(([name, value]) => `${name}:${value}\n`)
      .join(""),
    "",
    "UNSIGNED-PAYLOAD",
  ].join("\n");
  const digest = createHash("sha256").update(canonical).digest("hex");
  const signed = ["OSS4-HMAC-SHA256", time, scopeOf(time).join("/"), digest].join("\n");
  return [...scopeOf(time), signed]
    .reduce(
      (key, text) => createHmac("sha256", key).update(text).digest(),
      `aliyun_v4${account.accessKeySecret}`,
    )
    .toString("hex");
}

function isSigned({ method, headers }, key, params) {
  const time = params.get("x-oss-date") ?? headers["x-oss-date"] ?? "";
  const credential = [account.accessKeyId, ...scopeOf(time)].join("/");
  const query = [...params].filter(([name]) => name !== "x-oss-signature");
  const right = signature({ method, key, query, headers, time });
  if (!params.has("x-oss-signature"))
    return headers.authorization === `OSS4-HMAC-SHA256 Credential=${credential},Signature=${right}`;
  return params.get("x-oss-credential") === credential && params.get("x-oss-signature") === right;
}

export async function fakeOss() {
  const objects = new Map();
  const requests = [];
  const endpoint = await serve(async (request, response) => {
    const { method, headers } = request;
    const [path, search] = request.url.split("?");
    const key = decodeURIComponent(path.slice(1));
    const params = new URLSearchParams(search);
    const bytes = await buffer(request);
    requests.push({ method, key, headers });
    const xml = (status, text) =>
      response.writeHead(status, { "content-type": "application/xml" }).end(text);
    const refuse = (status, code) =>
      xml(status, `<Error><Code>${code}</Code><Message>No.</Message></Error>`);
    if (!isSigned(request, key, params)) return refuse(403, "SignatureDoesNotMatch");
    if (method === "PUT") objects.set(key, { bytes, type: headers["content-type"] });
    if (method === "DELETE") objects.delete(key);
    if (method !== "GET") return response.writeHead(method === "PUT" ? 200 : 204).end();
    if (!key) return xml(200, listing(objects, params));
    const object = objects.get(key);
    if (!object) return refuse(404, "NoSuchKey");
    response
      .writeHead(200, { "content-type": object.type ?? "application/octet-stream" })
      .end(object.bytes);
  });
  return { config: { provider: "oss", ...account, endpoint }, objects, requests };
}

function listing(objects, params) {
  const after = Buffer.from(params.get("continuation-token") ?? "", "base64").toString();
  const all = sorted([...objects]).filter(
    ([key]) => key.startsWith(params.get("prefix") ?? "") && key > after,
  );
  const page = all.slice(0, Number(params.get("max-keys")));
  const next = all.length > page.length && Buffer.from(page.at(-1)[0]).toString("base64");
  const contents = page.map(
    ([key, { bytes }]) =>
      `<Contents><Key>${escaped(key)}</Key><Size>${bytes.length}</Size><LastModified>2026-01-01T00:00:00.000Z</LastModified></Contents>`,
  );
  const more = next ? `<NextContinuationToken>${next}</NextContinuationToken>` : "";
  return `<ListBucketResult><IsTruncated>${Boolean(next)}</IsTruncated>${more}${contents.join("")}</ListBucketResult>`;
}
