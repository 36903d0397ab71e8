import {
  type AgentDescription,
  abortable,
  createContext,
  FairTable,
  stringifyJson,
} from "@proto/core";
import { objectsOf } from "@proto/core/internal";
import { mediaType } from "@proto/wire";
import { capabilitiesOf, missingExtensions } from "../card/description.js";
import { refusal } from "../errors.js";
import { kept } from "../native.js";
import type { WireMessage } from "../wire.js";
import type { Call } from "./call.js";

/** A backend that is slower than this to describe itself is left to enforce its own terms. */
const describeWaitMs = 500;

/** Holds a message to the terms of its agent's card, before there is a task. */
export class Admission {
  readonly #strictModes: boolean;
  readonly #described = new FairTable<Promise<AgentDescription | undefined>>({
    what: "descriptions",
    capacity: 10_000,
    // An entry is only ever peeked at, so this is its whole lifetime.
    idleMs: 60_000,
  });

  constructor(strictModes: boolean) {
    this.#strictModes = strictModes;
  }

  /** Also notes in `call` which extensions are in effect. */
  async admit(call: Call, { parts }: WireMessage): Promise<void> {
    const description = await this.#describe(call);
    const capabilities = capabilitiesOf(description);
    const missing = missingExtensions(capabilities, call.extensions);
    if (missing.length > 0) {
      const message = `This agent requires extensions that the request does not name: ${missing.join(", ")}.`;
      throw refusal("invalid_request", "EXTENSION_SUPPORT_REQUIRED", message);
    }
    const offered = objectsOf(capabilities.extensions).map(({ uri }) => uri);
    call.activated.push(...call.extensions.filter((uri) => offered.includes(uri)));

    if (!this.#strictModes || !description?.inputModes?.length) return;
    const ofSkills = description.skills?.flatMap((skill) => kept(skill).inputModes ?? []) ?? [];
    const modes = [...description.inputModes, ...ofSkills].map((mode) => mediaType(`${mode}`));
    const refused = parts.find(
      (part) => part.mediaType && !isAmong(mediaType(part.mediaType), modes),
    );
    if (refused) {
      const message = `This agent does not take ${refused.mediaType}. It takes ${modes.join(", ")}.`;
      throw refusal("invalid_request", "CONTENT_TYPE_NOT_SUPPORTED", message);
    }
  }

  forget(): void {
    this.#described.clear();
  }

  #describe({ agent, caller }: Call): Promise<AgentDescription | undefined> {
    const key = stringifyJson([agent.name, caller.id]);
    const known = this.#described.peek(key);
    if (known) return known;
    const asked = (async () => agent.port.describe(createContext({ caller })))();
    asked.then(
      () => this.#described.add(key, caller.id, asked),
      () => this.#described.delete(key),
    );
    const timely = abortable(asked, AbortSignal.timeout(describeWaitMs)).catch(() => undefined);
    this.#described.add(key, caller.id, timely);
    return timely;
  }
}

function isAmong(type: string, modes: string[]): boolean {
  return [type, `${type.split("/")[0]}/*`, "*/*"].some((form) => modes.includes(form));
}
