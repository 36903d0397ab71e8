import { ProtoError } from "@proto/core";
import { decodeRpc } from "@proto/wire";
import type { Packet } from "../framing.js";
import { type Call, isServerName, type Site } from "./call.js";

/** A connection whose caller is known. */
export type Member = Pick<Call, "caller" | "link">;

/** The connections of one caller. No frame leaves them, so a name means nothing to another caller. */
interface Circle {
  /** Each has the first source that it used and that was free. */
  names: Map<Member, string | undefined>;
  holders: Map<string, Member>;
}

/** Passes frames on, byte for byte, by their target or to all. */
export class Switchboard {
  readonly #site: Site;
  readonly #circles = new Map<string, Circle>();

  constructor(site: Site) {
    this.#site = site;
  }

  /** Returns true for a packet that the server is not to handle as well. */
  deliver(packet: Packet, from: Member): boolean {
    const { names, holders } = this.#join(packet, from);
    const { isBroadcast } = packet;
    const addressee = holders.get(packet.target);
    if (!isBroadcast && (!addressee || addressee === from)) return false;

    if (names.get(from) !== packet.source) this.#refuse(packet, from, names.get(from));
    else if (!isBroadcast) addressee?.link.socket.write(packet.bytes);
    else
      for (const other of names.keys()) if (other !== from) other.link.socket.write(packet.bytes);
    return true;
  }

  leave(member: Member): void {
    const circle = this.#circles.get(member.caller.id);
    const name = circle?.names.get(member);
    if (name !== undefined) circle?.holders.delete(name);
    circle?.names.delete(member);
    if (circle?.names.size === 0) this.#circles.delete(member.caller.id);
  }

  /** The name that a connection holds, and those of its caller's other connections. */
  peers({ caller, link }: Member): { source?: string; peers: string[] } {
    const holders = [...(this.#circles.get(caller.id)?.holders ?? [])];
    const source = holders.find(([, member]) => member.link === link)?.[0];
    return { source, peers: holders.flatMap(([name]) => (name === source ? [] : name)) };
  }

  #join({ source }: Packet, member: Member): Circle {
    let circle = this.#circles.get(member.caller.id);
    if (!circle) {
      circle = { names: new Map(), holders: new Map() };
      this.#circles.set(member.caller.id, circle);
    }
    if (circle.names.get(member) === undefined) {
      const isFree = !circle.holders.has(source) && !this.#isOurs(source, member);
      circle.names.set(member, isFree ? source : undefined);
      if (isFree) circle.holders.set(source, member);
    }
    return circle;
  }

  /** A peer with a backend's name would get the calls that are meant for it. */
  #isOurs(name: string, { caller }: Member): boolean {
    if (isServerName(this.#site, name)) return true;
    try {
      return Boolean(this.#site.backends.get(name, caller));
    } catch {
      return false;
    }
  }

  #refuse(packet: Packet, { link }: Member, own: string | undefined): void {
    if (packet.isReply) return;
    const message = decodeRpc(packet.payload.toString(), this.#site.limits);
    const problem =
      own === undefined
        ? `The source "${packet.source}" is empty or taken, so no peer could reply to it.`
        : `This connection's source is "${own}", not "${packet.source}".`;
    const id = message.kind === "request" ? message.id : null;
    link.fail(packet, id, new ProtoError("conflict", problem));
  }
}
