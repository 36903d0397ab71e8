import { stripVTControlCharacters } from "node:util";
import type { Json, JsonObject } from "@proto/core";
import { objectOf, stringOf } from "@proto/core/internal";
import { verbatim } from "../fields.js";

const maxOutputChars = 64 * 1024;

/** A terminal that the agent owns, as text: v1's terminals are the client's, so it has no such thing. */
export class Terminal {
  #decoder = new TextDecoder();
  #output = "";
  #isCut = false;
  #command?: Json;
  #exit?: Json;

  get hasExited(): boolean {
    return this.#exit != null;
  }

  patch({ command = this.#command, exitStatus = this.#exit, output }: JsonObject): void {
    this.#command = command;
    this.#exit = exitStatus;
    if (output === undefined) return;
    this.#decoder = new TextDecoder();
    this.#output = "";
    this.#isCut = false;
    this.append(objectOf(output).data);
  }

  append(base64: Json | undefined): void {
    const bytes = Buffer.from(stringOf(base64) ?? "", "base64");
    this.#output += this.#decoder.decode(bytes, { stream: true });
    if (this.#output.length > 2 * maxOutputChars) this.#cut();
  }

  toContent(): JsonObject {
    if (this.#output.length > maxOutputChars) this.#cut();
    const { exitCode, signal } = objectOf(this.#exit);
    const ending = stringOf(signal) ?? (typeof exitCode === "number" && `exit code ${exitCode}`);
    const lines = [
      stringOf(this.#command) && `$ ${this.#command}`,
      this.#isCut && "[earlier output left out]",
      stripVTControlCharacters(this.#output).trimEnd(),
      ending && `[${ending}]`,
    ];
    return verbatim(lines.filter(Boolean).join("\n"));
  }

  #cut(): void {
    this.#output = this.#output.slice(-maxOutputChars).replace(/^[\udc00-\udfff]/, "");
    this.#isCut = true;
  }
}
