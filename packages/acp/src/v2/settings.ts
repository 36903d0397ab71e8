import type { Json, JsonObject } from "@proto/core";
import { objectOf, objectsOf } from "@proto/core/internal";

// What a session is set up with: MCP servers, commands, config options and modes.

export function toV2Server(server: JsonObject): JsonObject {
  return { ...server, type: server.type ?? "stdio" };
}

export function toV1Server({ type, ...server }: JsonObject): JsonObject {
  if (type === "stdio") return { args: [], env: [], ...server };
  return type === "http" ? { headers: [], ...server, type } : { ...server, type };
}

export function toV2Commands(commands: Json | undefined): JsonObject[] {
  return objectsOf(commands).map(({ input, ...command }) => ({
    type: "command",
    ...command,
    input: input ? { type: "text", ...objectOf(input) } : undefined,
  }));
}

export function toV1Commands(commands: Json | undefined): JsonObject[] {
  return objectsOf(commands).map(({ type: _type, input, ...command }) => {
    const { type, ...fields } = objectOf(input);
    return { ...command, input: type === "text" ? fields : undefined };
  });
}

export function toV2Options(options: Json | undefined): JsonObject[] {
  return objectsOf(options).map((option) => renamed(option, "id", "configId", "group", "groupId"));
}

export function toV1Options(options: Json | undefined): JsonObject[] {
  return objectsOf(options).map((option) => renamed(option, "configId", "id", "groupId", "group"));
}

function renamed(option: JsonObject, id: string, toId: string, group: string, toGroup: string) {
  const move = ({ ...fields }: JsonObject, from: string, to: string): JsonObject =>
    from in fields ? { ...fields, [from]: undefined, [to]: fields[from] } : fields;
  const options = option.options && objectsOf(option.options).map((o) => move(o, group, toGroup));
  return { ...move(option, id, toId), options };
}

/** The value of `session/set_config_option`, or an initial one. Only v2 tags an id. */
export function toV2Value(setting: JsonObject): JsonObject {
  return { ...setting, type: setting.type ?? "id" };
}

export function toV1Value(setting: JsonObject): JsonObject {
  return setting.type === "id" ? { ...setting, type: undefined } : setting;
}

/** Whether a v1 option is the one that stands for the session's mode. */
export function isModeOption({ type, category }: JsonObject): boolean {
  return type === "select" && category === "mode";
}

/** v1's `modes` as a v1 option. */
export function toModeOption(modes: JsonObject, id: string): JsonObject {
  return {
    id,
    name: "Mode",
    category: "mode",
    type: "select",
    currentValue: modes.currentModeId,
    options: objectsOf(modes.availableModes).map(({ id, ...mode }) => ({ ...mode, value: id })),
  };
}

export function toModes(option: JsonObject): JsonObject {
  const values = objectsOf(option.options).flatMap((item) =>
    item.options ? objectsOf(item.options) : [item],
  );
  return {
    currentModeId: option.currentValue,
    availableModes: values.map(({ value, ...mode }) => ({ ...mode, id: value })),
  };
}
