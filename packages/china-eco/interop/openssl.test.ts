// conda-forge's OpenSSL, in both directions. It takes micromamba.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { cache, installFromConda } from "../../testing/interop/install.js";
import { hmacSm3, sm2, sm3, sm4 } from "../src/sm.js";

const version = "3.6.5";
const prefix = join(cache, `proto-openssl-${version}`);
const cwd = mkdtempSync(join(tmpdir(), "proto-sm-"));
beforeAll(() => installFromConda(`openssl=${version}`, prefix));
afterAll(() => rmSync(cwd, { recursive: true }));

function openssl(args, files = {}) {
  for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
  return execFileSync(join(prefix, "bin/openssl"), args.split(" "), { cwd, stdio: "pipe" });
}

const der = { encoding: "der" };
const signing = "-in data -rawin -digest sm3 -pkeyopt distid:1234567812345678";

// DER's lengths vary with a number's first byte, and with the size of the text.
test("SM2 signatures, ciphertexts and keys", () => {
  for (let round = 1; round <= 50; round++) {
    const key =
      round % 2
        ? `${openssl("genpkey -algorithm SM2")}`
        : sm2.privateKeyToPem(sm2.generateKeyPair().privateKey);
    const pub = `${openssl("pkey -in key -pubout", { key })}`;
    expect(sm2.publicKeyToPem(sm2.publicKeyOf(key))).toBe(pub);
    const data = Buffer.alloc(round * 7, sm3(`${round}`));

    const theirs = openssl(`pkeyutl -sign -inkey key ${signing}`, { data });
    expect(sm2.verify(data, theirs, pub, der)).toBe(true);
    const verify = `pkeyutl -verify -pubin -inkey pub -sigfile ours ${signing}`;
    expect(`${openssl(verify, { pub, ours: sm2.sign(data, key, der) })}`).toMatch(
      "Verified Successfully",
    );

    expect(sm2.decrypt(openssl("pkeyutl -encrypt -pubin -inkey pub -in data"), key, der)).toEqual(
      data,
    );
    expect(
      openssl("pkeyutl -decrypt -inkey key -in ours", { ours: sm2.encrypt(data, pub, der) }),
    ).toEqual(data);
  }
});

test("a key in the format SEC 1", () => {
  const key = `${openssl("genpkey -algorithm SM2")}`;
  const older = `${openssl("ec -in key", { key })}`;
  expect(older).toMatch(/BEGIN (EC|SM2) PRIVATE KEY/);
  expect(sm2.publicKeyOf(older)).toBe(sm2.publicKeyOf(key));
});

const data = Buffer.from("国密".repeat(20));

test("SM3 and its HMAC", () => {
  expect(openssl("dgst -sm3 -binary data", { data })).toEqual(sm3(data));
  expect(openssl("dgst -sm3 -hmac key -binary data")).toEqual(hmacSm3("key", data));
});

test.for(["ecb", "cbc", "ctr", "cfb", "ofb"])("SM4 in %s", (mode) => {
  const key = sm3("key").subarray(16);
  const iv = sm3("iv").subarray(16);
  const options = mode === "ecb" ? { mode } : { mode, iv };
  const args = `enc -sm4-${mode} -K ${key.toString("hex")} -iv ${iv.toString("hex")} -in data`;
  expect(sm4.decrypt(openssl(args, { data }), key, options)).toEqual(data);
  expect(openssl(`${args} -d`, { data: sm4.encrypt(data, key, options) })).toEqual(data);
});
