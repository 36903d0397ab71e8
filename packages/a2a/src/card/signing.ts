import { createPrivateKey, createPublicKey, type KeyObject } from "node:crypto";
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { type JsonObject, ProtoError, parseJson } from "@proto/core";
import { objectOf, objectsOf } from "@proto/core/internal";
import { canonicalForms } from "./canonical.js";

/** The most signatures of one card that are tried. */
const maxSignatures = 16;

/** By a key's curve or type. */
const algorithms: Record<string, string> = {
  prime256v1: "ES256",
  secp384r1: "ES384",
  secp521r1: "ES512",
  ed25519: "EdDSA",
  rsa: "RS256",
};

export interface Signer {
  /** The public key, as a JWK set. */
  keys: JsonObject;
  sign(card: JsonObject, jku: string | undefined): Promise<JsonObject>;
}

/** A setting that is keys in PEM or JSON, or the path of a file that holds them. */
async function readKeys<T>(setting: string, directory: string, parse: (text: string) => T) {
  const isInline = /^\s*(-----BEGIN|\{)/.test(setting);
  try {
    const text = isInline ? setting : await readFile(resolve(directory, setting), "utf8");
    return parse(text.trim());
  } catch (cause) {
    // The cause may quote the key, and so may a setting that was meant to be one.
    const { syscall, code } = cause as NodeJS.ErrnoException;
    const why = syscall ? `its file cannot be read (${code})` : "it is not in PEM or JWK form";
    throw new ProtoError("invalid_config", why, { cause });
  }
}

export async function openSigner(setting: string, directory = "."): Promise<Signer> {
  const refuse = (why: string) =>
    new ProtoError("invalid_config", `signingKey is no usable private key: ${why}.`);
  const key = await readKeys(setting, directory, (text) =>
    createPrivateKey(text.startsWith("{") ? { key: JSON.parse(text), format: "jwk" } : text),
  ).catch(({ message }) => Promise.reject(refuse(message)));
  const alg = algorithms[key.asymmetricKeyDetails?.namedCurve ?? key.asymmetricKeyType ?? ""];
  if (!alg) throw refuse("expected Ed25519, P-256, P-384, P-521 or RSA");
  const { calculateJwkThumbprint, FlattenedSign } = await import("jose");
  const publicKey = createPublicKey(key);
  const kid = await calculateJwkThumbprint(publicKey);
  const jwk = publicKey.export({ format: "jwk" }) as JsonObject;
  return {
    keys: { keys: [{ ...jwk, kid, alg, use: "sig" }] },
    async sign(card, jku) {
      // The SDKs verify their own form, which leaves out the address that 0.3 clients go by.
      const { sdk, specified } = canonicalForms(card);
      const signing = [...new Set([sdk, specified])].map(async (text) => {
        const header = { alg, kid, typ: "JOSE", jku };
        const jws = await new FlattenedSign(Buffer.from(text)).setProtectedHeader(header).sign(key);
        return { protected: jws.protected, signature: jws.signature };
      });
      return { ...card, signatures: await Promise.all(signing) };
    },
  };
}

/** Reads a public key in PEM, a JWK or a JWK set. */
export function openPublicKeys(setting: string, directory = "."): Promise<KeyObject[]> {
  return readKeys(setting, directory, (text) => {
    if (!text.startsWith("{")) return [createPublicKey(text)];
    const json = JSON.parse(text);
    return [json.keys ?? json].flat().map((key) => createPublicKey({ key, format: "jwk" }));
  }).catch(({ message }) => {
    throw new ProtoError("invalid_config", `cardKeys holds no usable public key: ${message}.`);
  });
}

/**
 * As much of the card as one of `keys` has signed, or nothing. A field outside that could be anyone's.
 * A signature's own `jku` is never followed, for a forger would name its own keys there.
 */
export async function signedPart(
  card: JsonObject,
  keys: KeyObject[],
): Promise<JsonObject | undefined> {
  const { flattenedVerify } = await import("jose");
  const signatures = objectsOf(card.signatures).slice(0, maxSignatures);
  for (const text of new Set(Object.values(canonicalForms(card)))) {
    const payload = Buffer.from(text).toString("base64url");
    const checks = signatures.flatMap((one) => {
      const jws = { payload, protected: `${one.protected}`, signature: `${one.signature}` };
      return keys.map((key) => flattenedVerify(jws, key));
    });
    const results = await Promise.allSettled(checks);
    if (results.some(({ status }) => status === "fulfilled")) return objectOf(parseJson(text));
  }
  return undefined;
}
