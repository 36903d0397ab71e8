import { ProtoError } from "@proto/core";
import { addressForms, quote, toAddress } from "./address.js";
import { type Bottle, type Header, payloadTypes, speechActs } from "./bottle.js";
import { controlCharacter, headerName, knownHeaders, spell, version } from "./parse.js";

export const loneSurrogate = /\p{Surrogate}/u;

/** A bottle's text. Throws `invalid_request` for one that would not be read back as it is. */
export function writeBottle(bottle: Bottle): string {
  const { from, to, id, replyTo, type, act, cc, headers, body } = bottle;
  for (const address of [from, to])
    if (toAddress(address) !== address) refuse(`${quote(address)} is not ${addressForms}`);
  if (type === "SPEECH_ACT" && act === undefined) refuse("a SPEECH_ACT needs its act");
  if (spell(type, payloadTypes) !== type || (act && spell(act, speechActs) !== act))
    refuse("a payload type or speech act is not in capitals");
  if (cc.some((tag) => !tag || tag !== tag.trim() || tag.includes(",")))
    refuse("a CC is empty, or holds a comma or outer blanks");
  if (loneSurrogate.test(body)) refuse("the body holds half of a character");
  for (const [name] of headers) {
    const isTaken = knownHeaders.some((known) => known.toLowerCase() === name.toLowerCase());
    if (isTaken || !headerName.test(name)) refuse(`${quote(name)} cannot name another header`);
  }

  const values = [from, to, id, replyTo, type, act, cc.join(", ") || undefined];
  const known = knownHeaders.flatMap((name, index): Header[] => {
    const value = values[index];
    if (value === "") refuse(`${name} is empty`);
    return value === undefined ? [] : [[name, value]];
  });
  const lines = [...known, ...headers].map(([name, value]) => {
    if (value !== oneLine(value)) refuse(`${name} holds a control character, or outer blanks`);
    return `${name}: ${value}\n`;
  });
  return `${version}\n${lines.join("")}\n${body}`;
}

/** Any text as a header's value. */
export function oneLine(text: string): string {
  return text.split(controlCharacter).join(" ").split(loneSurrogate).join("\ufffd").trim();
}

function refuse(problem: string): never {
  throw new ProtoError("invalid_request", `This bottle cannot be written: ${problem}.`);
}
