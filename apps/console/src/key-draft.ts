import type { Budget } from "./amounts.js";

export interface Rights {
  role?: string;
  allow?: string[];
  deny?: string[];
  approve?: string[];
  admin?: boolean;
  metrics?: boolean;
  budget?: Budget;
  limits?: { rate?: string; concurrency?: number };
}

/** What the config has to do with a new key. */
export interface KeyOptions {
  roles: (Rights & { name: string })[];
  configKeys: string[];
  /** That of a key which has none of its own, nor its role. */
  budget?: Budget;
  /** Why no key can be made. */
  problem?: string;
}

/** The form for a new key, as it was typed. */
export const blankDraft = {
  name: "",
  role: "",
  allow: "",
  deny: "",
  approve: "",
  budget: "",
  per: "month",
  /** A duration, or `date`. */
  expires: "",
  date: "",
  admin: false,
};

export type KeyDraft = typeof blankDraft;

/** What is left empty is not sent: an `allow` of no names would allow nothing. */
export function toRequest(draft: KeyDraft) {
  return {
    name: draft.name.trim(),
    role: draft.role || undefined,
    allow: listIn(draft.allow),
    deny: listIn(draft.deny),
    approve: listIn(draft.approve),
    admin: draft.admin || undefined,
    budget: draft.budget === "" ? undefined : { usd: Number(draft.budget), per: draft.per },
    expires: draft.expires === "date" ? draft.date : draft.expires || undefined,
  };
}

/** Names between commas or spaces. A comma within a glob's brackets is part of the glob. */
export function listIn(text: string): string[] | undefined {
  // A list may be pasted as a config has it, in brackets and quotes.
  const bare = text.replace(/^\s*\[([^[\]]*)\]\s*$/, "$1");
  const names = [""];
  let depth = 0;
  for (const char of bare) {
    if ("{([".includes(char)) depth++;
    if ("})]".includes(char) && depth > 0) depth--;
    if (/\s/.test(char) && depth > 0) continue;
    if (/[\s,]/.test(char) && depth === 0) names.push("");
    else names[names.length - 1] += char;
  }
  const given = names.map((name) => name.replace(/^(["'])(.*)\1$/, "$2")).filter(Boolean);
  return given.length > 0 ? given : undefined;
}
