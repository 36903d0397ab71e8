import {
  createHash,
  createPrivateKey,
  createPublicKey,
  generateKeyPairSync,
  type KeyObject,
  randomUUID,
  sign,
} from "node:crypto";
import { link, mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { ProtoError } from "@proto/core";
import * as z from "zod";

const stored = z.looseObject({
  /** PKCS #8, as PEM. */
  privateKey: z.string(),
  /** By the gateway's URL, so that no gateway is shown a token that another issued. */
  tokens: z.record(z.string(), z.string()),
});
type Stored = z.infer<typeof stored>;

/** Who we are to a gateway: an Ed25519 key, and the tokens that pairing has earned it. */
export class Device {
  readonly id: string;
  readonly publicKey: string;
  readonly #path: string;
  readonly #key: KeyObject;
  readonly #stored: Stored;

  /** Reads the file at `path`, and makes it if there is none. */
  static async open(path: string): Promise<Device> {
    try {
      const text = await readFile(path, "utf8").catch(async (error: NodeJS.ErrnoException) => {
        if (error.code !== "ENOENT") throw error;
        await create(path);
        return readFile(path, "utf8");
      });
      return new Device(path, stored.parse(JSON.parse(text.trim())));
    } catch (cause) {
      throw unusable(path, cause);
    }
  }

  private constructor(path: string, content: Stored) {
    this.#path = path;
    this.#stored = content;
    this.#key = createPrivateKey(content.privateKey);
    if (this.#key.asymmetricKeyType !== "ed25519") throw new TypeError("Not an Ed25519 key.");
    this.publicKey = createPublicKey(this.#key).export({ format: "jwk" }).x ?? "";
    this.id = createHash("sha256").update(Buffer.from(this.publicKey, "base64url")).digest("hex");
  }

  sign(text: string): string {
    return sign(null, Buffer.from(text), this.#key).toString("base64url");
  }

  tokenFor(url: string): string | undefined {
    return this.#stored.tokens[url];
  }

  async keepToken(url: string, token: string): Promise<void> {
    if (this.tokenFor(url) === token) return;
    this.#stored.tokens[url] = token;
    await write(this.#path, this.#stored, rename).catch((cause) => {
      throw unusable(this.#path, cause);
    });
  }
}

/** Of two processes that start at once, the first to link its file gives both their key. */
async function create(path: string): Promise<void> {
  const pem = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await write(path, { privateKey: `${pem}`, tokens: {} }, link).catch(
    (error: NodeJS.ErrnoException) => {
      if (error.code !== "EEXIST") throw error;
    },
  );
}

async function write(path: string, content: Stored, publish: typeof rename): Promise<void> {
  const draft = `${path}.${randomUUID()}`;
  try {
    await writeFile(draft, `${JSON.stringify(content, null, 2)}\n`, { mode: 0o600, flush: true });
    await publish(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

/** A parser's message may quote the key, so only a failed system call is described. */
function unusable(path: string, cause: unknown): ProtoError {
  const { syscall, code } = cause as NodeJS.ErrnoException;
  const why = syscall
    ? `cannot be used (${code})`
    : "is damaged. Remove it to pair as a new device";
  return new ProtoError("invalid_config", `The identity file ${path} ${why}.`);
}
