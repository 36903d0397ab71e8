import { type Json, type JsonObject, stringifyJson } from "@proto/core";
import { objectOf, objectsOf, stringOf } from "@proto/core/internal";
import { present } from "../../native.js";
import { toNotice } from "../../to-wire/update.js";
import { oneOf, textBlock } from "../fields.js";
import { isModeOption, toModes, toV1Commands, toV1Options } from "../settings.js";
import { Messages, toV1Block } from "./messages.js";
import { ToolCalls } from "./tools.js";

/** The updates that are the same in v1, each with the capability that a client needs for it. */
const shared = new Map<Json | undefined, (client: JsonObject) => unknown>([
  ["session_info_update", () => true],
  ["usage_update", () => true],
  ["notice", ({ session }) => objectOf(session).notices],
  ["compaction_update", ({ session }) => objectOf(session).compaction],
  ["compaction_summary_chunk", ({ session }) => objectOf(session).compaction],
  ["subagent_update", ({ subagents }) => subagents],
  ["session_message", ({ subagents }) => subagents],
  ["session_message_chunk", ({ subagents }) => subagents],
]);

/**
 * Attaches the v2 `originals` to the v1 `updates` that were made from them. A v2 client is sent an
 * update's `$v2` list in its place. If there are no v1 updates, one named `$v2` carries the list.
 */
export function withOriginals(originals: JsonObject[], updates: JsonObject[] = []): JsonObject[] {
  if (updates.length === 0 && originals.length > 0)
    return [{ sessionUpdate: "$v2", $v2: originals }];
  return updates.map((update, index) => ({ ...update, $v2: index === 0 ? originals : [] }));
}

/** Turns the updates of one v2 session, but for its states, into v1's. */
export class V1Updates {
  readonly tools = new ToolCalls();
  /** The config option that v1 also shows as `modes`. */
  modeOption?: JsonObject;
  readonly #client: JsonObject;
  readonly #warn: (message: string) => void;
  readonly #messages = new Messages();
  #shownPlan?: Json;

  constructor(clientCapabilities: JsonObject, warn: (message: string) => void) {
    this.#client = clientCapabilities;
    this.#warn = warn;
  }

  translate({ $v2: _forged, ...update }: JsonObject): JsonObject[] {
    // Nothing carries `tool_call/cancel` and `terminal/cancel` to the agent, so none is offered.
    const { capabilities: _controls, ...plain } = update;
    switch (update.sessionUpdate) {
      case "user_message_chunk":
      case "agent_message_chunk":
      case "agent_thought_chunk": {
        const content = toV1Block(update.content);
        this.#messages.append(keyOf(update.sessionUpdate, update), objectOf(update.content));
        return content === update.content
          ? [update]
          : withOriginals([update], [{ ...update, content }]);
      }
      case "user_message":
      case "agent_message":
      case "agent_thought":
        return this.#wholeMessage(`${update.sessionUpdate}_chunk`, update);
      case "tool_call_update": {
        const v1 = this.tools.patch(plain);
        const isSame =
          stringifyJson({ ...v1, sessionUpdate: "tool_call_update" }) === stringifyJson(plain);
        return isSame ? [v1] : withOriginals([plain], [v1]);
      }
      case "tool_call_content_chunk":
        return withOriginals([update], this.tools.append(update));
      case "terminal_update":
        return withOriginals([plain], this.tools.patchTerminal(update));
      case "terminal_output_chunk":
        return withOriginals([update], this.tools.appendOutput(update));
      case "plan_update":
      case "plan_removed":
        return withOriginals([update], this.#plan(update));
      case "available_commands_update":
        return [{ ...update, availableCommands: toV1Commands(update.availableCommands) }];
      case "config_option_update": {
        const before = this.modeOption?.currentValue;
        const { configOptions } = this.settings(update.configOptions);
        return [{ ...update, configOptions }, ...this.modeChange(before)];
      }
      case "replay_complete":
        return [];
      default: {
        const isPartial = update.sessionUpdate === "compaction_update" && update.status == null;
        const isTaken = shared.get(update.sessionUpdate)?.(this.#client) && !isPartial;
        return isTaken ? [update] : withOriginals([update]);
      }
    }
  }

  /** The `configOptions` and `modes` of a v1 reply. */
  settings(v2Options: Json | undefined): JsonObject {
    const takesBooleans = objectOf(objectOf(this.#client.session).configOptions).boolean != null;
    const configOptions = toV1Options(v2Options).filter(
      ({ type }) => type === "select" || (type === "boolean" && takesBooleans),
    );
    this.modeOption = configOptions.find(isModeOption);
    return {
      configOptions: v2Options === undefined ? undefined : configOptions,
      modes: this.modeOption && toModes(this.modeOption),
    };
  }

  modeChange(before: Json | undefined): JsonObject[] {
    const currentModeId = this.modeOption?.currentValue;
    if (currentModeId === undefined || currentModeId === before) return [];
    return [{ sessionUpdate: "current_mode_update", currentModeId }];
  }

  /** Logs what v1 cannot say, and gives the notice of it for a client that takes notices. */
  loss(title: string): JsonObject[] {
    this.#warn(title);
    return shared.get("notice")?.(this.#client) ? [toNotice(title)] : [];
  }

  #wholeMessage(sessionUpdate: string, update: JsonObject): JsonObject[] {
    const { sessionUpdate: _whole, messageId, content, ...rest } = update;
    const toChunk = (block: Json) => ({
      ...rest,
      sessionUpdate,
      messageId,
      content: toV1Block(block),
    });
    const added =
      content === undefined ? [] : this.#messages.replace(keyOf(sessionUpdate, update), content);
    if (added) {
      const isExact = added.length > 0 ? added.every((b) => toV1Block(b) === b) : !present(rest);
      return isExact ? added.map(toChunk) : withOriginals([update], added.map(toChunk));
    }
    const blocks = objectsOf(content);
    const again = blocks.length > 0 ? [textBlock("\n\n"), ...blocks] : [];
    const loss = this.loss(
      blocks.length > 0
        ? "The agent rewrote a message. The new version follows the old one."
        : "The agent withdrew a message that had already been sent.",
    );
    const [first, ...others] = withOriginals([update], again.map(toChunk));
    return [...withOriginals([], loss), { ...first, $rewrites: true }, ...others];
  }

  /** v1 has one plan, a checklist, which shows the one that changed last. */
  #plan({ sessionUpdate, plan, planId, ...rest }: JsonObject): JsonObject[] {
    if (sessionUpdate === "plan_removed")
      return planId === this.#shownPlan ? [{ sessionUpdate: "plan", entries: [] }] : [];
    const { type, entries, content, planId: id } = objectOf(plan);
    if (type !== "items" && type !== "markdown") return [];
    this.#shownPlan = id;
    const items: JsonObject[] = type === "items" ? objectsOf(entries) : [{ content }];
    const shown = items
      .filter(({ status }) => status !== "cancelled")
      .map((entry) => ({
        ...entry,
        priority: oneOf(entry.priority, ["high", "low"]) ?? "medium",
        status: oneOf(entry.status, ["in_progress", "completed"]) ?? "pending",
      }));
    return [{ ...rest, sessionUpdate: "plan", entries: shown }];
  }
}

/** Each type of message has its own ids. */
function keyOf(chunkType: string, { messageId }: JsonObject): string {
  return `${chunkType} ${stringOf(messageId)}`;
}
