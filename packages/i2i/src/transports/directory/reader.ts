import { type FSWatcher, watch } from "node:fs";
import { lstat, lutimes, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { type Logger, ProtoError } from "@proto/core";
import { isTemporary } from "../../errors.js";
import { chooseById, parseAddress, type Roster } from "../../wire/address.js";
import { type Bottle, createBottle } from "../../wire/bottle.js";
import { parseBottle } from "../../wire/parse.js";
import type { Receivers } from "../transport.js";
import { type FileState, inspect, versionOf } from "./file-state.js";
import { type Folder, unlessGone } from "./folder.js";
import { isIgnored, keyOf, stamped, unstamped } from "./names.js";
import { readRoster } from "./roster.js";

/** A watch is only a hint: a network drive gives none. */
const pollMs = 250;
/** Replies pile up where nobody clears them away, so the older a file, the more seldom it is looked at. */
const maxSkipMs = 10_000;

export interface ReaderOptions {
  folder: Folder;
  receivers: Receivers;
  send(bottle: Bottle): Promise<void>;
  settleMs: number;
  leaseMs: number;
  maxBytes: number;
  logger: Logger;
}

/** A file in the directory, or one whose claim has run out, with the name that it was saved under. */
type Found = { path: string; fileName: string; state: FileState };

const isSkipped = ({ skipUntil = 0 }: FileState) => skipUntil > performance.now();

/**
 * Takes its receivers' bottles out of a directory. A claim is a rename into `.claimed`, which only one
 * reader can win. The file stays there until it is dealt with, for another to take if this one dies.
 */
export class Reader {
  readonly #options: ReaderOptions;
  readonly #timer: NodeJS.Timeout;
  readonly #watcher?: FSWatcher;
  readonly #busy = new Set<string>();
  #states = new Map<string, FileState>();
  #scanning?: Promise<void>;
  #isStale = false;
  #isClosed = false;
  #lastFault?: string;

  constructor(options: ReaderOptions) {
    this.#options = options;
    this.#timer = setInterval(() => this.scanSoon(), Math.min(pollMs, options.settleMs));
    try {
      this.#watcher = watch(options.folder.root, (_event, fileName) => {
        if (fileName && isIgnored(fileName)) return;
        const changed = this.#states.get(join(options.folder.root, fileName ?? ""));
        if (changed) changed.skipUntil &&= 0;
        this.scanSoon();
      }).on("error", (error) => this.#report(error));
    } catch (error) {
      this.#report(error);
    }
  }

  /** Scans now, or after the scan that is under way. */
  scanSoon(): void {
    this.#isStale = true;
    this.#scanning ??= (async () => {
      do {
        this.#isStale = false;
        await this.#scan().catch((error) => this.#report(error));
      } while (this.#isStale && !this.#isClosed);
      this.#scanning = undefined;
    })();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearInterval(this.#timer);
    this.#watcher?.close();
    await this.#scanning;
  }

  async #scan(): Promise<void> {
    const { folder, receivers } = this.#options;
    if (receivers.all.size === 0) return;
    const files: Found[] = [];
    const note = async (path: string, fileName: string, claimedAt?: number) => {
      const state = this.#busy.has(path)
        ? undefined
        : await this.#inspect(path, fileName, claimedAt);
      if (state) files.push({ path, fileName, state });
    };
    for (const name of await folder.list())
      if (!isIgnored(name)) await note(join(folder.root, name), name);
    for (const name of await folder.list(".claimed")) {
      const { at, fileName } = unstamped(name);
      await note(join(folder.root, ".claimed", name), fileName, at);
    }
    this.#states = new Map(files.map(({ path, state }) => [path, state]));

    const settled = files.filter(
      ({ state }) => state.settledAt <= performance.now() && !isSkipped(state),
    );
    const isShared = settled.some(({ state: { to } }) => to && !to.startsWith("agent:"));
    const roster = isShared ? await readRoster(folder) : undefined;
    for (const file of settled.sort((a, b) => a.state.modifiedMs - b.state.modifiedMs)) {
      const recipient = this.#recipientOf(file.state, roster);
      if (recipient === undefined) this.#skip(file);
      else {
        this.#busy.add(file.path);
        receivers.enqueue(recipient, () =>
          this.#take(file, recipient)
            .catch((error) => this.#report(error))
            .finally(() => this.#busy.delete(file.path)),
        );
      }
    }
  }

  async #inspect(
    path: string,
    fileName: string,
    claimedAt?: number,
  ): Promise<FileState | undefined> {
    const { settleMs, leaseMs } = this.#options;
    const known = this.#states.get(path);
    if (known && isSkipped(known)) return known;
    const stats = await unlessGone(lstat(path));
    if (!stats?.isFile()) return undefined;
    if (claimedAt !== undefined && Date.now() - Math.max(claimedAt, stats.ctimeMs) < leaseMs)
      return undefined;
    if (known?.version === versionOf(stats)) return known;
    const bytes = await this.#read(path, stats.size);
    return bytes && inspect(fileName, stats, bytes, settleMs);
  }

  async #read(path: string, size: number): Promise<Buffer | ProtoError | undefined> {
    const { folder, maxBytes } = this.#options;
    if (size > maxBytes)
      return new ProtoError(
        "too_large",
        `The file is larger than limits.messageBytes (${maxBytes} bytes).`,
      );
    return unlessGone(folder.read(path, maxBytes)).catch(
      ({ code }) => new ProtoError("forbidden", `The file could not be read (${code}).`),
    );
  }

  /** The one of our agents that a file is for. A damaged one that names nobody is anyone's: `""`. */
  #recipientOf(
    { to, head, writtenFor }: FileState,
    roster: Roster | undefined,
  ): string | undefined {
    const { receivers } = this.#options;
    const ours = receivers.names();
    // A reader that only awaits replies leaves the directory's upkeep to the agents that have joined it.
    if (to === undefined) return ours.length > 0 ? "" : undefined;
    const bottle = head ?? createBottle({ from: "all", to });
    const { mode, name } = parseAddress(to);
    if (mode === "direct") return receivers.find(name, bottle) && name;
    const members = (mode === "broadcast" ? ours : (roster?.members(name) ?? [])).filter((one) =>
      receivers.find(one, bottle),
    );
    if (mode !== "anycast")
      return writtenFor ? members.find((one) => keyOf(one) === writtenFor) : members[0];
    const others = members.filter((one) => `agent:${one}` !== bottle.from);
    return others.length > 0 ? chooseById(others, bottle.id) : undefined;
  }

  /** Leaves another's file where it is. */
  #skip({ fileName, state }: Found): void {
    const isNew = state.skipUntil === undefined;
    state.skipUntil = performance.now() + Math.min((Date.now() - state.modifiedMs) / 10, maxSkipMs);
    if (state.writtenFor || !state.to || !isNew) return;
    const ours = this.#options.receivers.names();
    if (ours.length === 0) return;
    const message = `${fileName} is left for ${state.to}. The agents here are: ${ours.join(", ")}.`;
    this.#options.logger.info({}, message);
  }

  async #take({ path, fileName, state }: Found, recipient: string): Promise<void> {
    const { folder, leaseMs } = this.#options;
    const before = this.#isClosed ? undefined : await unlessGone(lstat(path));
    if (!before || versionOf(before) !== state.version) return;
    const claim = await folder.move(path, ".claimed", stamped(fileName));
    if (!claim) return;
    const stats = await lstat(claim);
    // It changed just as it was claimed, and is looked at afresh when the claim has run out.
    if (versionOf(stats) !== state.version) return;
    const renew = () => lutimes(claim, stats.atime, stats.mtime).catch(() => {});
    const renewal = setInterval(renew, leaseMs / 3);
    try {
      const bytes = state.fault ?? (await this.#read(claim, stats.size));
      if (bytes instanceof ProtoError) throw bytes;
      if (!bytes || !(await this.#deliver(parseBottle(bytes), recipient, state))) return;
    } catch (error) {
      // A fault of the disk is no more the bottle's than one of the store is.
      if (isTemporary(error) || (error instanceof Error && "syscall" in error)) throw error;
      return await this.#setAside(claim, fileName, ProtoError.from(error));
    } finally {
      clearInterval(renewal);
    }
    if (state.writtenFor) await rm(claim, { force: true });
    else await folder.move(claim, "done", basename(claim));
    this.#lastFault = undefined;
  }

  /** False if the receiver has left meanwhile. */
  async #deliver(bottle: Bottle, recipient: string, { writtenFor }: FileState): Promise<boolean> {
    const { receivers, send } = this.#options;
    const { mode } = parseAddress(bottle.to);
    const receiver = receivers.find(recipient, bottle);
    // A person saves one file for many, and whoever claims it makes the copies.
    if (!writtenFor && (mode === "multicast" || mode === "broadcast")) await send(bottle);
    else if (receiver) await receiver.receive(bottle, { recipient, send });
    else return false;
    return true;
  }

  async #setAside(claim: string, fileName: string, { message }: ProtoError): Promise<void> {
    const { folder, logger } = this.#options;
    await folder.write(`${basename(claim)}.reason.txt`, `${message}\n`, "rejected");
    await folder.move(claim, "rejected", basename(claim));
    logger.warn({}, `${fileName} was moved to ${join(folder.root, "rejected")}. ${message}`);
  }

  /** A fault that lasts is met at every scan, and logged once. */
  #report(error: unknown): void {
    const { message } = ProtoError.from(error);
    if (message !== this.#lastFault && !this.#isClosed)
      this.#options.logger.warn(
        {},
        `Bottles are waiting in ${this.#options.folder.root}: ${message}`,
      );
    this.#lastFault = message;
  }
}
