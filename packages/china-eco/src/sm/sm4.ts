import { createCipheriv, createDecipheriv } from "node:crypto";
import { ProtoError } from "@proto/core";
import { sm4 as library } from "sm-crypto-v2";

/** Only `gcm` notices a changed ciphertext. Its `iv` must never be used twice with one key. */
export type Sm4Options =
  /** The ciphertext ends in the tag, of 16 bytes. `iv` has 12. */
  | { mode: "gcm"; iv: Uint8Array; associatedData?: Uint8Array }
  /** `iv` has 16 bytes. The padding is PKCS #7, unless it is `false`. */
  | { mode: "cbc"; iv: Uint8Array; padding?: boolean }
  | { mode: "ecb"; padding?: boolean }
  | { mode: "ctr" | "cfb" | "ofb"; iv: Uint8Array };

const tagBytes = 16;
const ivBytes = { gcm: 12, cbc: 16, ctr: 16, cfb: 16, ofb: 16, ecb: 0 };

/** The block cipher of GB/T 32907. A key has 16 bytes, and text is taken as UTF-8. */
export const sm4 = {
  encrypt(data: string | Uint8Array, key: Uint8Array, options: Sm4Options): Buffer {
    const bytes = Buffer.from(data);
    const iv = checkedIv(key, options);
    if (options.mode === "gcm") {
      const settings = { ...options, output: "array", outputTag: true } as const;
      const { output, tag = new Uint8Array() } = library.encrypt(bytes, key, settings);
      return Buffer.concat([output, tag]);
    }
    const cipher = createCipheriv(`sm4-${options.mode}`, key, iv).setAutoPadding(pads(options));
    try {
      return Buffer.concat([cipher.update(bytes), cipher.final()]);
    } catch (cause) {
      const message = "Without padding, the data must be whole blocks of 16 bytes.";
      throw new ProtoError("invalid_request", message, { cause });
    }
  },

  /** Throws `malformed` for a wrong tag, padding or length. */
  decrypt(ciphertext: Uint8Array, key: Uint8Array, options: Sm4Options): Buffer {
    const iv = checkedIv(key, options);
    try {
      // Node has no GCM for this cipher.
      if (options.mode === "gcm") {
        if (ciphertext.length < tagBytes) throw new Error("There is no tag.");
        const body = ciphertext.subarray(0, -tagBytes);
        const tag = ciphertext.subarray(-tagBytes);
        return Buffer.from(library.decrypt(body, key, { ...options, tag, output: "array" }));
      }
      const cipher = createDecipheriv(`sm4-${options.mode}`, key, iv).setAutoPadding(pads(options));
      return Buffer.concat([cipher.update(ciphertext), cipher.final()]);
    } catch {
      throw new ProtoError("malformed", "The SM4 ciphertext is corrupt, or not for this key.");
    }
  },
};

const pads = (options: Sm4Options) => !("padding" in options) || options.padding !== false;

function checkedIv(key: Uint8Array, options: Sm4Options): Uint8Array {
  const iv = "iv" in options ? options.iv : new Uint8Array();
  const wrong = (problem: string) => new ProtoError("invalid_request", problem);
  const size = ivBytes[options.mode];
  if (size === undefined)
    throw wrong(`The mode must be one of ${Object.keys(ivBytes).join(", ")}.`);
  if (!(key instanceof Uint8Array) || key.length !== 16) throw wrong("An SM4 key is 16 bytes.");
  if (!(iv instanceof Uint8Array) || iv.length !== size)
    throw wrong(`The iv of ${options.mode} is ${size} bytes.`);
  return iv;
}
