import { hash } from "node:crypto";
import { type Json, stringifyJson } from "@proto/core";

/** An id in the form of a UUID, which some agents require, that is the same for the same inputs. */
export function stableId(...inputs: (Json | undefined)[]): string {
  const hex = hash("sha256", stringifyJson(inputs));
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}
