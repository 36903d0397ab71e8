import type { JsonObject } from "@proto/core";
import { objectOf, objectsOf, omit } from "@proto/core/internal";
import type { Dialect } from "@proto/models";
import { objectSchema } from "@proto/models/internal";
import { chatDialect, type Quirk, thinkingSwitch } from "./chat.js";

const enabled = { type: "enabled" };
const disabled = { type: "disabled" };
const mayThink = (body: JsonObject) => objectOf(body.thinking).type !== "disabled";

/** A turn that came from another model has no reasoning to carry back, and is refused without any. */
function fillReasoning(filler: string, needs: (message: JsonObject) => unknown): Quirk {
  const fill = (message: JsonObject) =>
    message.role === "assistant" && needs(message)
      ? { ...message, reasoning_content: message.reasoning_content || filler }
      : message;
  return (body) =>
    mayThink(body) ? { ...body, messages: objectsOf(body.messages).map(fill) } : body;
}

/** For a model that cannot be made to call a tool. One that was named becomes its only choice. */
const unforced: Quirk = (body, warn) => {
  const { tool_choice: choice } = body;
  if (choice == null || choice === "auto" || choice === "none") return body;
  warn({
    feature: "tool_choice",
    message: "The model cannot be made to call a tool, and may not.",
  });
  const { name } = objectOf(objectOf(choice).function);
  const tools = objectsOf(body.tools).filter(
    (tool) => name === undefined || objectOf(tool.function).name === name,
  );
  return { ...body, tools, tool_choice: "auto" };
};

export const deepseek: Dialect = chatDialect(
  ({ reasoning_effort: effort, ...body }) => {
    if (effort == null) return body;
    if (effort === "none") return { thinking: disabled, ...body };
    const asked = { thinking: enabled, ...body };
    const level = effort === "minimal" ? "low" : effort;
    return mayThink(asked) ? { ...asked, reasoning_effort: level } : asked;
  },
  fillReasoning("", () => true),
);

export const zhipu: Dialect = chatDialect(
  thinkingSwitch("thinking", { ...enabled, clear_thinking: false }, disabled),
  unforced,
  (body) => {
    if (body.tool_choice === "none") return { ...body, tools: undefined, tool_choice: undefined };
    return body.stream && body.tools ? { tool_stream: true, ...body } : body;
  },
);

const sampling = ["temperature", "top_p", "presence_penalty", "frequency_penalty"];

const fixedSampling: Quirk = (body, warn) => {
  if (!/k(2\.[7-9]|[3-9])/i.test(`${body.model}`)) return body;
  for (const feature of sampling.filter((key) => body[key] != null))
    warn({ feature, message: `The model's "${feature}" is fixed.` });
  return omit(body, ...sampling);
};

const kimiThinking: Quirk = (given, warn) => {
  const model = `${given.model}`;
  const isK2 = /k2/i.test(model);
  const body = isK2 ? thinkingSwitch("thinking", enabled, disabled)(given, warn) : given;
  const thinks = mayThink(body) && (body.thinking || /k2\.\d|k[3-9]|thinking/i.test(model));
  if (!thinks) return body;
  // Empty reasoning counts as missing there.
  const filled = fillReasoning(" ", (message) => message.tool_calls)(body, warn);
  return isK2 ? unforced(filled, warn) : filled;
};

const objectRoots: Quirk = (body) => {
  const rooted = (tool: JsonObject) => {
    const declared = objectOf(tool.function);
    if (tool.type !== "function") return tool;
    return {
      ...tool,
      function: { ...declared, parameters: objectSchema(objectOf(declared.parameters)) },
    };
  };
  return body.tools ? { ...body, tools: objectsOf(body.tools).map(rooted) } : body;
};

export const moonshot: Dialect = {
  ...chatDialect(fixedSampling, kimiThinking, objectRoots),
  // Kimi reads the tool's name out of an id such as `functions.ls:0`, and uses one more than once.
  ids: { legal: /^.+$/s },
};
