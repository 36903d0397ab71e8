// SeaweedFS as an S3 store on loopback: conda-forge's build. It takes micromamba.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CreateBucketCommand, S3Client } from "@aws-sdk/client-s3";
import { listen } from "@proto/testing";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { cache, installFromConda } from "../../testing/interop/install.js";
import { createStorage } from "../src/storage.js";
import { storageCases } from "../test/storage-cases.js";
import { serve } from "../test/support.js";

const version = "4.18";
const prefix = join(cache, `proto-seaweedfs-${version}`);
const accessKeyId = "testid";
const secretAccessKey = "testsecret";
let config;

beforeAll(async () => {
  await installFromConda(`seaweedfs=${version}`, prefix);
  const cwd = mkdtempSync(join(tmpdir(), "proto-s3-"));
  const credentials = [{ accessKey: accessKeyId, secretKey: secretAccessKey }];
  const identities = [{ name: "test", credentials, actions: ["Admin", "Read", "List", "Write"] }];
  writeFileSync(join(cwd, "s3.json"), JSON.stringify({ identities }));

  const names = ["s3", "master", "volume", "filer"].flatMap((one) => [
    `${one}.port`,
    `${one}.port.grpc`,
  ]);
  const free = await Promise.all(names.map(() => listen(() => {})));
  await Promise.all(free.map(({ close }) => close()));
  const args = [
    ..."server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false".split(" "),
    ..."-s3 -s3.config=s3.json -s3.port.iceberg=0 -master.volumeSizeLimitMB=8".split(" "),
    "-volume.max=30",
    "-volume.minFreeSpace=1MiB",
    ...names.map((name, at) => `-${name}=${new URL(free[at].url).port}`),
  ];
  const child = spawn(join(prefix, "bin/weed"), args, { cwd, env: {}, stdio: "ignore" });
  const stop = async () => {
    if (child.kill("SIGKILL")) await once(child, "exit");
    rmSync(cwd, { recursive: true });
  };

  const endpoint = free[0].url;
  config = {
    provider: "s3",
    bucket: "files",
    endpoint,
    accessKeyId,
    accessKeySecret: secretAccessKey,
  };
  const client = new S3Client({
    endpoint,
    region: "us-east-1",
    defaultsMode: "standard",
    credentials: { accessKeyId, secretAccessKey },
  });
  const patience = { timeout: 90_000, interval: 500 };
  try {
    await vi.waitFor(() => client.send(new CreateBucketCommand({ Bucket: "files" })), patience);
    await vi.waitFor(() => createStorage(config).put("ready", "yes"), patience);
  } catch (error) {
    await stop();
    throw error;
  }
  return stop;
});

storageCases(() => config);

test("the environment chooses neither credentials nor an address", async () => {
  const heard = [];
  const trap = await serve((request, response) => {
    heard.push(request.url);
    response.writeHead(404).end();
  });
  onTestFinished(() => vi.unstubAllEnvs());
  const variables = {
    AWS_ACCESS_KEY_ID: "other",
    AWS_SECRET_ACCESS_KEY: "other",
    AWS_SESSION_TOKEN: "other",
    AWS_ENDPOINT_URL: trap,
    AWS_EC2_METADATA_SERVICE_ENDPOINT: trap,
    AWS_CONTAINER_CREDENTIALS_FULL_URI: trap,
    AWS_DEFAULTS_MODE: "auto",
    AWS_USE_FIPS_ENDPOINT: "true",
  };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  expect(`${(await createStorage(config).get("ready")).bytes}`).toBe("yes");
  // Signing sends nothing, and so shows the default address as a value.
  const url = await createStorage({ ...config, endpoint: undefined }).signedUrl("a");
  expect(url).toMatch(/^https:\/\/files\.s3\.us-east-1\.amazonaws\.com\/a\?.*Credential=testid/);
  expect([heard, url.includes("other")]).toEqual([[], false]);
});
