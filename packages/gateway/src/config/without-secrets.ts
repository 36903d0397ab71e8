import { readFile } from "node:fs/promises";
import { Redactor, secretsIn } from "@proto/core";
import { keyLikeWords } from "../access/secrets.js";

/** A name, and what follows it on its line, however the two are joined. */
const setting =
  /(?<![\w-])([\w-]+)["']?\s*[:= ]\s*(?=["'|>*&!]*((?:Bearer +)?[^$\s][^\s"',}\]]+))/g;

/**
 * A message about a config that was refused, without its secrets. Those of its `files` are taken from
 * their text, which may not parse, or may have a secret where a name belongs.
 */
export async function withoutSecrets(
  message: string,
  config: unknown,
  files: string[],
): Promise<string> {
  const texts = await Promise.all(files.map((file) => readFile(file, "utf8").catch(() => "")));
  const text = texts.join("\n");
  const named = [...text.matchAll(setting)].map(([, name = "", value]) => ({ [name]: value }));
  // The message may also quote what a variable holds.
  const keys = keyLikeWords(message);
  return new Redactor([...secretsIn([config, named, text]), ...keys]).text(message);
}
