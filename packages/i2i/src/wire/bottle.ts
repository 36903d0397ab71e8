import type { Address } from "./address.js";

export const bottleType = "text/plain; charset=utf-8";

export const payloadTypes = ["SPEECH_ACT", "CC_UPDATE", "ROLE_CHANGE", "PING", "PONG"] as const;
export const speechActs = ["INFORM", "REQUEST", "PROMISE", "DECLARE"] as const;

/** One that we do not know is kept as it was written. */
export type PayloadType =
  "SPEECH_ACT" | "CC_UPDATE" | "ROLE_CHANGE" | "PING" | "PONG" | (string & {});
export type SpeechAct = "INFORM" | "REQUEST" | "PROMISE" | "DECLARE" | (string & {});

export type Header = [name: string, value: string];

export interface Bottle {
  /** Who the sender says it is, which proves nothing. */
  from: Address;
  to: Address;
  id: string;
  /** The id of the bottle that this one answers. */
  replyTo?: string;
  type: PayloadType;
  /** Required of a `SPEECH_ACT`. */
  act?: SpeechAct;
  /** Commitment conditions: tags, which never affect delivery. */
  cc: string[];
  /** All other headers, in order. */
  headers: Header[];
  body: string;
}

export type BottleFields = Pick<Bottle, "from" | "to"> & Partial<Bottle>;

/** Unless `fields` says otherwise, it is an `INFORM` with a new id. */
export function createBottle(fields: BottleFields): Bottle {
  const { from, to, id = crypto.randomUUID(), replyTo, type = "SPEECH_ACT" } = fields;
  const { act = type === "SPEECH_ACT" ? "INFORM" : undefined } = fields;
  const { cc = [], headers = [], body = "" } = fields;
  return {
    from,
    to,
    id,
    ...(replyTo !== undefined && { replyTo }),
    type,
    ...(act !== undefined && { act }),
    cc,
    headers,
    body,
  };
}

/** The next bottle of a reply chain. Give `from` if `bottle` was addressed to several. */
export function createReply(
  bottle: Pick<Bottle, "from" | "to" | "id">,
  fields: Partial<Bottle> = {},
): Bottle {
  return createBottle({ from: bottle.to, to: bottle.from, replyTo: bottle.id, ...fields });
}

/** The first of the other headers that has this name, in any case. */
export function headerOf({ headers }: Pick<Bottle, "headers">, name: string): string | undefined {
  return headers.find(([one]) => one.toLowerCase() === name.toLowerCase())?.[1];
}

/** The speech act, or for any other bottle its payload type. */
export function kindOf({ type, act }: Pick<Bottle, "type" | "act">): string {
  return type === "SPEECH_ACT" && act !== undefined ? act : type;
}

/** The `key=value` lines that are the body of a CC update, a role change or an advertisement. */
export function settingsOf({ body }: Pick<Bottle, "body">): Map<string, string> {
  const settings = new Map<string, string>();
  for (const line of body.split("\n")) {
    const sign = line.indexOf("=");
    if (sign > 0) settings.set(line.slice(0, sign).trim(), line.slice(sign + 1).trim());
  }
  return settings;
}

export function splitList(text: string): string[] {
  return text.split(",").flatMap((item) => item.trim() || []);
}
