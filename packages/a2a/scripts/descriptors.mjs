// Compiles the protos in schemas/ into src/grpc/descriptors.json. Run it when one of them changes.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

// As much of Google's error model as A2A uses.
const errors = `syntax = "proto3";
package google.rpc;
import "google/protobuf/any.proto";
import "google/protobuf/duration.proto";
message Status { int32 code = 1; string message = 2; repeated google.protobuf.Any details = 3; }
message ErrorInfo { string reason = 1; string domain = 2; map<string, string> metadata = 3; }
message RetryInfo { google.protobuf.Duration retry_delay = 1; }
`;

/** Google's API annotations change nothing on the wire, and would bring in files of their own. */
const withoutAnnotations = (proto) =>
  proto
    .replace(/^import "google\/api\/.*$/gm, "")
    .replace(/option \(google\.api\.\w+\) = (\{.*?\}|"[^"]*");/gs, "")
    .replace(/\(google\.api\.field_behavior\) = \w+,?/g, "")
    .replace(/\[\s*\]/g, "");

const folder = mkdtempSync(join(tmpdir(), "a2a-protos-"));
try {
  writeFileSync(join(folder, "errors.proto"), errors);
  for (const name of ["a2a.proto", "a2a-0.3.proto"])
    writeFileSync(join(folder, name), withoutAnnotations(readFileSync(`schemas/${name}`, "utf8")));
  const build = ["build", "--exclude-source-info", "--as-file-descriptor-set", "--output", "-"];
  const bytes = execFileSync("npx", ["--yes", "@bufbuild/buf@1.75.0", ...build], { cwd: folder });
  const descriptors = {
    source: "Compiled from the A2A project's protos (Apache-2.0) by scripts/descriptors.mjs.",
    base64: bytes.toString("base64"),
  };
  writeFileSync("src/grpc/descriptors.json", `${JSON.stringify(descriptors, null, 2)}\n`);
} finally {
  rmSync(folder, { recursive: true });
}
