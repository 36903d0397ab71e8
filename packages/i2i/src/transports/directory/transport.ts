import { resolve } from "node:path";
import { defaultLimits, type Limits, type Logger, ProtoError, silentLogger } from "@proto/core";
import { parseAddress, recipientsOf } from "../../wire/address.js";
import type { Bottle } from "../../wire/bottle.js";
import { writeBottle } from "../../wire/write.js";
import { type Receiver, Receivers, type Transport } from "../transport.js";
import { Folder } from "./folder.js";
import { fileNameOf } from "./names.js";
import { Reader, type ReaderOptions } from "./reader.js";
import { addGroup, addPeer, readRoster } from "./roster.js";

export interface DirectoryOptions {
  /** How long a file that a person saved must stay unchanged before it is read. Default 1 s. */
  settleMs?: number;
  /** How long the claim of a reader that has died holds. Default 5 s. */
  leaseMs?: number;
  limits?: Limits;
  logger?: Logger;
}

/** A bottle to a file, in a directory that people and other processes share. */
export class DirectoryTransport implements Transport {
  readonly #options: ReaderOptions;
  #reader?: Reader;
  #isClosed = false;

  /** The directory is made on first use. */
  constructor(path: string, options: DirectoryOptions = {}) {
    const {
      settleMs = 1000,
      leaseMs = 5000,
      limits = defaultLimits,
      logger = silentLogger,
    } = options;
    this.#options = {
      folder: new Folder(resolve(path)),
      receivers: new Receivers(),
      send: (bottle) => this.send(bottle),
      settleMs,
      leaseMs,
      maxBytes: limits.messageBytes,
      logger,
    };
  }

  async join(receiver: Receiver): Promise<() => void> {
    const { folder, receivers } = this.#options;
    await folder.ensure();
    await Promise.all(receiver.names.map((name) => addPeer(folder, name)));
    if (this.#isClosed) throw new ProtoError("shutdown", "The transport is closed.");
    const leave = receivers.add(receiver);
    this.#reader ??= new Reader(this.#options);
    this.#reader.scanSoon();
    return leave;
  }

  /** Makes the group for all who share the directory, or replaces its members. */
  createGroup(name: string, members: readonly string[]): Promise<void> {
    return addGroup(this.#options.folder, name, members);
  }

  /** An agent need not have joined, as its bottle waits. An anycast waits for the first member to look. */
  async send(bottle: Bottle): Promise<void> {
    const { folder } = this.#options;
    const text = writeBottle(bottle);
    const { mode, name } = parseAddress(bottle.to);
    const recipients = mode === "direct" ? [name] : recipientsOf(bottle, await readRoster(folder));
    for (const recipient of mode === "anycast" ? [`any-${name}`] : recipients)
      await folder.write(fileNameOf(bottle, recipient, text), text);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#reader?.close();
    await this.#options.receivers.close();
  }
}
