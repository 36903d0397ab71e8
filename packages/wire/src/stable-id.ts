import { hash } from "node:crypto";
import { type Json, stringifyJson } from "@proto/core";
import { asUuid } from "@proto/core/internal";

/** An id in the form of a UUID that is the same for the same inputs. */
export function stableId(...inputs: (Json | undefined)[]): string {
  return asUuid(hash("sha256", stringifyJson(inputs)));
}
