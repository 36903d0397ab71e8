import { type Json, type JsonObject, matcher, ProtoError } from "@proto/core";
import { type ConfigOption, sessionSettings } from "../../wire.js";
import { isAboutModel, isAsking, type Named, saysItSkips, workingMode } from "./known.js";

/** A session's mode, or with `configId` one of its config options. */
export type Choice = { configId?: string; value: string | boolean };

/** A session's modes and config options: what they are, what was chosen, and what may be. */
export class Modes {
  /** What to choose again if the session has to be reopened, in order. */
  chosen: Choice[] = [];
  readonly #isListed?: (id: string) => boolean;
  /** Of `OPTION=VALUE`. Only a pattern that is written so matches one. */
  readonly #isPairListed: (pair: string) => boolean;
  #modes?: JsonObject & { currentModeId: string; availableModes: Named[] };
  #options?: ConfigOption[];
  /** As the agent sent them, since we may not be able to read them all. */
  #wireOptions?: Json;
  /** How the session was before any caller chose. A return to that is always allowed. */
  #initial?: Choice[];

  /** `listed` is the config's list of the modes that a caller may choose. */
  constructor(listed: string[] | undefined) {
    this.#isListed = listed && matcher(listed);
    this.#isPairListed = matcher(listed?.filter((pattern) => pattern.includes("=")) ?? []);
  }

  /** For the reply that opens a session. */
  get state(): JsonObject {
    return { modes: this.#modes, configOptions: this.#wireOptions };
  }

  /** Takes in a reply or an update. Returns what would undo any change that is not allowed. */
  observe(fields: JsonObject): Choice[] {
    const before = this.#current();
    const { modes = this.#modes, currentModeId, configOptions } = sessionSettings.parse(fields);
    this.#modes = modes && { ...modes, currentModeId: currentModeId ?? modes.currentModeId };
    if (configOptions) {
      this.#options = configOptions;
      this.#wireOptions = fields.configOptions;
    }
    if (!this.#initial) return [];
    return before.filter(({ configId, value }) => {
      const now = this.#current().find((choice) => choice.configId === configId);
      if (!now || now.value === value) return false;
      if (this.allows(now)) this.remember(now);
      // One option can change what another offers, and there is then no way back.
      return !this.allows(now) && (this.#isMode(configId) || this.#isOffered({ configId, value }));
    });
  }

  /**
   * Some agents begin in a mode that is not known to ask. Unless the config names that mode, under
   * `modes` or among the `configured` values, this is the choice that leaves it.
   */
  toAsking(configured: Choice["value"][]): Choice[] {
    return this.#currentModes().flatMap(({ configId, value }) => {
      const mode = this.#mode({ configId, value });
      if (isAsking(mode) || configured.includes(value) || this.#isNamed({ configId, value }))
        return [];
      const offered = this.#offered(configId);
      const working = workingMode(offered);
      if (working) return { configId, value: working.id };
      // It has no other mode in which to work, and so is like an agent that has no modes.
      if (!saysItSkips(mode)) return [];
      const other = offered.find(isAsking);
      if (other) return { configId, value: other.id };
      const message = `The agent begins in "${value}", which may skip permission requests. To allow it, list it under the agent's "modes".`;
      throw new ProtoError("invalid_config", message);
    });
  }

  /**
   * A reopened session may be as a caller left it under another config. These choices take it back
   * to how new ones begin, which is `usual`, wherever it is now in a state that is not allowed.
   */
  toUsual(usual: Choice[]): Choice[] {
    return usual.filter((choice) => {
      const now = this.#current().find(({ configId }) => configId === choice.configId);
      return now && now.value !== choice.value && !this.allows(now) && this.#isOffered(choice);
    });
  }

  /**
   * From here on, changes are the caller's or the agent's, and are held to the policy. A reopened
   * session may return to `usual` too. Returns how this one begins.
   */
  beginEnforcing(usual: Choice[] = []): Choice[] {
    this.#initial = [...usual, ...this.#current()];
    return this.#current();
  }

  remember(choice: Choice): void {
    this.chosen = [...this.chosen.filter(({ configId }) => configId !== choice.configId), choice];
  }

  /** A mode is set as a config option where the agent has it only as that. */
  resolve(choice: Choice): Choice {
    if (choice.configId !== undefined || this.#modes) return choice;
    return { ...choice, configId: this.#options?.find(({ category }) => category === "mode")?.id };
  }

  isCurrent(choice: Choice): boolean {
    return this.#current().some((one) => isSame(one, choice));
  }

  /** Throws unless the agent offers this. An agent may take a mode that it never listed. */
  checkOffered({ configId, value }: Choice): void {
    const refuse = (what: string, known: Named[] = []) => {
      const hint = known.length > 0 ? ` There are: ${known.map(({ id }) => id).join(", ")}.` : "";
      return new ProtoError("invalid_request", `The agent has no ${what}.${hint}`);
    };
    const option = this.#option(configId);
    if (configId !== undefined && !option)
      throw refuse(`config option "${configId}"`, this.#options);
    if (this.#isOffered({ configId, value })) return;
    const offered = this.#offered(configId);
    throw refuse(option ? `value "${value}" for "${configId}"` : `mode "${value}"`, offered);
  }

  check(choice: Choice): void {
    this.checkOffered(choice);
    if (this.allows(choice)) return;
    const { configId, value } = choice;
    const id = this.#isMode(configId) ? value : `${configId}=${value}`;
    const message = `"${id}" may skip permission requests. To allow it, list it under the agent's "modes".`;
    throw new ProtoError("forbidden", message);
  }

  allows(choice: Choice): boolean {
    if (this.#initial?.some((one) => isSame(one, choice))) return true;
    if (this.#isNamed(choice)) return true;
    const option = this.#option(choice.configId);
    const isSwitch = typeof choice.value === "boolean";
    if (option && isAboutModel(option)) return !(isSwitch && saysItSkips(option));
    return !this.#isListed && isAsking(this.#mode(choice));
  }

  /**
   * Agents offer modes as the options of a permission, as when a plan is to be carried out: by a
   * mode's id, or in a `switch_mode` by words, such as "Yes, and bypass permissions".
   */
  allowsOption({ optionId, name }: { optionId: string; name: string }, kind?: string): boolean {
    const words = kind === "switch_mode" ? letters(`${optionId} ${name}`) : "";
    const isMeant = (mode: Named) =>
      mode.id === optionId || (!isAsking(mode) && words.includes(letters(mode.id)));
    return this.#current().every(({ configId }) =>
      this.#offered(configId)
        // The values of other options, such as "on", are too common to stand for a mode.
        .filter((mode) => (this.#isMode(configId) || saysItSkips(mode)) && isMeant(mode))
        .every((mode) => this.allows({ configId, value: mode.id })),
    );
  }

  /** Whether the config's `modes` have it: by its value, by a switch's id, or as `OPTION=VALUE`. */
  #isNamed({ configId, value }: Choice): boolean {
    if (this.#isListed?.(typeof value === "boolean" ? `${configId}` : value)) return true;
    return configId !== undefined && this.#isPairListed(`${configId}=${value}`);
  }

  #isMode(configId: string | undefined): boolean {
    return configId === undefined || this.#option(configId)?.category === "mode";
  }

  #isOffered({ configId, value }: Choice): boolean {
    if (typeof value === "string") return this.#offered(configId).some(({ id }) => id === value);
    return typeof this.#option(configId)?.currentValue === "boolean";
  }

  #currentModes(): Choice[] {
    return this.#current().filter(({ configId }) => this.#isMode(configId));
  }

  #mode({ configId, value }: Choice): Named {
    return this.#offered(configId).find(({ id }) => id === value) ?? { id: `${value}` };
  }

  #current(): Choice[] {
    const options = this.#options?.map(({ id, currentValue }) => ({
      configId: id,
      value: currentValue,
    }));
    return [...(this.#modes ? [{ value: this.#modes.currentModeId }] : []), ...(options ?? [])];
  }

  #option(configId: string | undefined): ConfigOption | undefined {
    return this.#options?.find(({ id }) => id === configId);
  }

  #offered(configId: string | undefined): Named[] {
    if (configId === undefined) return this.#modes?.availableModes ?? [];
    const values = this.#option(configId)?.options ?? [];
    return values.flat().map(({ value, name, description }) => ({ id: value, name, description }));
  }
}

function letters(text: string): string {
  return text.toLowerCase().replace(/[\s_-]/g, "");
}

function isSame(a: Choice, b: Choice): boolean {
  return a.configId === b.configId && a.value === b.value;
}
