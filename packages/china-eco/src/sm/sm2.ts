import { ProtoError } from "@proto/core";
import { sm2 as library } from "sm-crypto-v2";
import { element, integer, readInteger, readSequence, tags } from "./der.js";
import {
  order,
  privateKeyToPem,
  publicKeyOf,
  publicKeyToPem,
  readPrivateKey,
  readPublicKey,
} from "./keys.js";

export interface SignatureOptions {
  /** `der` is OpenSSL's and Java's. `raw` is r and s, in 32 bytes each. */
  encoding: "der" | "raw";
  /** The signer's id, which is signed too. Default: the standard's, `1234567812345678`. */
  userId?: string;
}

/**
 * `der` is OpenSSL's. `c1c3c2` is the standard's and `c1c2c3` its older order, each with the byte 04
 * before the point. The `bare` ones lack that byte, which cannot be told by looking.
 */
export type CiphertextEncoding = "der" | "c1c3c2" | "c1c2c3" | "c1c3c2-bare" | "c1c2c3-bare";

/** The point C1 without its marker, the digest C3, and the masked text C2. */
type Ciphertext = { point: Buffer; digest: Buffer; masked: Buffer };

const ciphertextEncodings = ["der", "c1c3c2", "c1c2c3", "c1c3c2-bare", "c1c2c3-bare"];

/** Signatures and encryption of GB/T 32918. A key is hex or PEM, and text is taken as UTF-8. */
export const sm2 = {
  /** In hex: 64 digits, and the point's 130. */
  generateKeyPair: (): { privateKey: string; publicKey: string } => library.generateKeyPairHex(),
  publicKeyOf: (privateKey: string): string => publicKeyOf(privateKey),
  /** As PKCS #8. */
  privateKeyToPem: (key: string): string => privateKeyToPem(key),
  publicKeyToPem: (key: string): string => publicKeyToPem(key),

  sign(data: string | Uint8Array, privateKey: string, options: SignatureOptions): Buffer {
    const settings = signing(options);
    const hex = library.doSignature(Buffer.from(data), readPrivateKey(privateKey), settings);
    const raw = Buffer.from(hex, "hex");
    return options.encoding === "der" ? derOf(raw) : raw;
  },

  /** Bytes that are no signature in this encoding are `false`. Only a bad key or option throws. */
  verify(
    data: string | Uint8Array,
    signature: Uint8Array,
    publicKey: string,
    options: SignatureOptions,
  ): boolean {
    const key = readPublicKey(publicKey);
    const settings = signing(options);
    const bytes = Buffer.from(data);
    const given = Buffer.from(signature);
    try {
      const isDer = options.encoding === "der";
      const raw = isDer ? Buffer.concat(readSequence(given).map(readInteger)) : given;
      // Writing it again shows whether it had the one encoding that DER allows.
      if (raw.length !== 64 || (isDer && !derOf(raw).equals(given))) return false;
      const numbers = halves(raw).map((half) => BigInt(`0x${half.toString("hex")}`));
      if (numbers.some((number) => number === 0n || number >= order)) return false;
      return library.doVerifySignature(bytes, raw.toString("hex"), key, settings);
    } catch {
      return false;
    }
  },

  encrypt(
    data: string | Uint8Array,
    publicKey: string,
    options: { encoding: CiphertextEncoding },
  ): Buffer {
    const bytes = Buffer.from(data);
    const encoding = oneOf(options, ciphertextEncodings);
    if (bytes.length === 0) throw new ProtoError("invalid_request", "SM2 cannot encrypt nothing.");
    const bare = Buffer.from(library.doEncrypt(bytes, readPublicKey(publicKey)), "hex");
    return encode(decode(bare, "c1c3c2-bare"), encoding);
  },

  /** Throws `malformed`, in the same words whatever is wrong with the ciphertext. */
  decrypt(
    ciphertext: Uint8Array,
    privateKey: string,
    options: { encoding: CiphertextEncoding },
  ): Buffer {
    const key = readPrivateKey(privateKey);
    const encoding = oneOf(options, ciphertextEncodings);
    try {
      const given = Buffer.from(ciphertext);
      const parts = decode(given, encoding);
      const hex = encode(parts, "c1c3c2-bare").toString("hex");
      const isSound = parts.digest.length === 32 && encode(parts, encoding).equals(given);
      // The library reports a wrong digest as an empty text.
      const plain = isSound ? library.doDecrypt(hex, key, 1, { output: "array" }) : [];
      if (plain.length > 0) return Buffer.from(plain);
    } catch {}
    throw new ProtoError(
      "malformed",
      `The SM2 ciphertext is corrupt, not ${encoding}, or not for this key.`,
    );
  },
};

function oneOf(options: { encoding: string } | undefined, encodings: string[]): string {
  if (options && encodings.includes(options.encoding)) return options.encoding;
  throw new ProtoError("invalid_request", `The encoding must be one of ${encodings.join(", ")}.`);
}

/** Without `hash`, the library would sign the data as if it were the digest. */
function signing(options: SignatureOptions) {
  oneOf(options, ["der", "raw"]);
  return { hash: true, userId: options.userId };
}

const halves = (pair: Buffer) => [pair.subarray(0, 32), pair.subarray(32)];

/** Two numbers of 32 bytes, then any strings of bytes. */
function derOf(pair: Buffer, ...strings: Buffer[]): Buffer {
  const rest = strings.map((bytes) => element(tags.octets, bytes));
  return element(tags.sequence, ...halves(pair).map(integer), ...rest);
}

function encode({ point, digest, masked }: Ciphertext, encoding: string): Buffer {
  if (encoding === "der") return derOf(point, digest, masked);
  const marker = encoding.endsWith("bare") ? [] : [Buffer.of(4)];
  const rest = encoding.startsWith("c1c3") ? [digest, masked] : [masked, digest];
  return Buffer.concat([...marker, point, ...rest]);
}

function decode(bytes: Buffer, encoding: string): Ciphertext {
  if (encoding === "der") {
    const [x, y, digest = Buffer.alloc(0), masked = Buffer.alloc(0)] = readSequence(bytes);
    return { point: Buffer.concat([readInteger(x), readInteger(y)]), digest, masked };
  }
  const bare = bytes.subarray(encoding.endsWith("bare") ? 0 : 1);
  const point = bare.subarray(0, 64);
  const rest = bare.subarray(64);
  return encoding.startsWith("c1c3")
    ? { point, digest: rest.subarray(0, 32), masked: rest.subarray(32) }
    : { point, digest: rest.subarray(-32), masked: rest.subarray(0, -32) };
}
