import { type ConnectOptions, isJsonObject, type Json, type JsonObject } from "@proto/core";
import { durationMs } from "@proto/wire";
import * as z from "zod";
import type { Settings } from "../config.js";
import type { Component } from "./component.js";
import type { Plan } from "./plan.js";

// Loading a component imports whatever its provider names, and AutoGen 0.7.5 limits that in no way.
// These are all that reach it.

interface RuleContext {
  plan: Plan;
  settings: Settings;
  options: ConnectOptions;
  /** The member that the component is part of. */
  speaker?: string;
  refuse(problem: string): Error;
}

interface Rule {
  type: string;
  /** What is loaded in its place. */
  provider?: string;
  /** The components inside `config` have had their own rules applied. */
  change?(config: JsonObject, context: RuleContext): JsonObject;
}

const defaultMaxTurns = 20;
const localExecutor = "autogen_ext.code_executors.local.LocalCommandLineCodeExecutor";
const selectorPrompt =
  "These take part in a chat:\n{roles}\n\nThe chat so far:\n{history}\n\nWhich of {participants} should speak next? Reply with that name alone.";

const listOf = (value?: Json) => (Array.isArray(value) ? value : []);
const configOf = (value: Json) =>
  isJsonObject(value) && isJsonObject(value.config) ? value.config : {};
const condition = (name: string, config: JsonObject = {}): Component => ({
  provider: `autogen_agentchat.conditions.${name}Termination`,
  config,
});

function team(config: JsonObject, { settings, refuse }: RuleContext): JsonObject {
  const members = listOf(config.participants).map(configOf);
  if (members.length === 0) throw refuse("expected a team with participants");
  if (config.max_turns != null && typeof config.max_turns !== "number")
    throw refuse('expected "max_turns" to be a number');
  const bounds = [config.max_turns, settings.maxTurns].filter((bound) => typeof bound === "number");
  const outsiders = members
    .flatMap(({ handoffs }) => listOf(handoffs))
    .map((handoff) => isJsonObject(handoff) && handoff.target)
    .filter((target) => !members.some(({ name }) => name === target));
  const conditions = [
    ...(config.termination_condition ? [config.termination_condition] : []),
    // A human member stops the team this way when nobody answers.
    condition("StopMessage"),
    ...[...new Set(outsiders)].map((target) => condition("Handoff", { target })),
  ];
  return {
    ...config,
    max_turns: bounds.length > 0 ? Math.min(...bounds) : defaultMaxTurns,
    termination_condition: {
      provider: "autogen_agentchat.base.OrTerminationCondition",
      config: { conditions },
    },
  };
}

function selector(config: JsonObject, context: RuleContext): JsonObject {
  return {
    selector_prompt: selectorPrompt,
    allow_repeated_speaker: false,
    ...team(config, context),
  };
}

function assistant(config: JsonObject, { plan, settings }: RuleContext): JsonObject {
  // Every tool's provider is refused, so the workbench and the tools that are dropped held none.
  const { toolsets: own, tools: _, workbench: __, ...rest } = config;
  const toolsets = Array.isArray(own) ? own.map(String) : (settings.tools ?? []);
  for (const name of toolsets) plan.toolsets.add(name);
  // AutoGen's schema allows a bare name here, but its validator fails on one.
  const handoffs = listOf(config.handoffs).map((to) => (isJsonObject(to) ? to : { target: to }));
  return {
    description: "An assistant.",
    reflect_on_tool_use: false,
    tool_call_summary_format: "{result}",
    ...rest,
    handoffs: handoffs.length > 0 ? handoffs : null,
    workbench: [{ provider: "proto_autogen.tools.Tools", config: { toolsets } }],
  };
}

function executor(config: JsonObject, { plan, settings, refuse }: RuleContext): JsonObject {
  const { codeExecution } = settings;
  if (!codeExecution)
    throw refuse('code execution is off; switch it on with "codeExecution: true"');
  const { timeout = "60s" } = codeExecution === true ? {} : codeExecution;
  plan.hasExecutor = true;
  // The sidecar starts in the directory for code. A file has no say in where that is.
  const local = { timeout: Math.max(1, Math.ceil(durationMs(timeout) / 1000)), work_dir: "." };
  return { ...config, code_executor: { provider: localExecutor, config: local } };
}

function agent(config: JsonObject, { plan, refuse }: RuleContext): JsonObject {
  if (typeof config.agent !== "string") throw refuse('expected "agent", the name of one');
  plan.agents.add(config.agent);
  return { description: `The agent ${config.agent}.`, ...config };
}

const number = z.number().nullish();
const modelSchema = z.object({
  model: z.string(),
  temperature: number,
  top_p: number,
  max_tokens: number,
  parallel_tool_calls: z.boolean().nullish(),
});

/** A vendor's client becomes one of our models. Its address and key go no further than this. */
const model = (isVendors: boolean): Rule => ({
  type: "model",
  provider: "proto_autogen.model.Model",
  change(config, { plan, settings, options, speaker, refuse }) {
    const { data: given, error } = modelSchema.safeParse(config);
    if (error) throw refuse(`${error.issues[0]?.path.join(".")}: ${error.issues[0]?.message}`);
    const { model: name } = given;
    const isOurs = !isVendors || options.backend?.(name)?.kind === "model";
    plan.clients.push({
      model: isOurs ? name : (settings.model ?? name),
      speaker,
      settings: {
        temperature: given.temperature ?? undefined,
        topP: given.top_p ?? undefined,
        maxTokens: given.max_tokens ?? undefined,
        parallelToolCalls: given.parallel_tool_calls ?? undefined,
      },
    });
    return { client: plan.clients.length - 1 };
  },
});

const each = (prefix: string, names: string, suffix: string, rule: Rule) =>
  names.split(" ").map((name): [string, Rule] => [`${prefix}${name}${suffix}`, rule]);

export const providers = new Map<string, Rule>([
  ...each("autogen_agentchat.teams.", "RoundRobinGroupChat Swarm", "", {
    type: "team",
    change: team,
  }),
  ["autogen_agentchat.teams.SelectorGroupChat", { type: "team", change: selector }],
  ["autogen_agentchat.agents.AssistantAgent", { type: "agent", change: assistant }],
  [
    "autogen_agentchat.agents.UserProxyAgent",
    { type: "agent", provider: "proto_autogen.members.Human" },
  ],
  [
    "autogen_agentchat.agents.CodeExecutorAgent",
    { type: "agent", provider: "proto_autogen.members.Executor", change: executor },
  ],
  ["proto.Agent", { type: "agent", provider: "proto_autogen.members.Member", change: agent }],
  ["proto.Model", model(false)],
  [
    "proto.MemberMention",
    { type: "termination", provider: "proto_autogen.conditions.MemberMention" },
  ],
  ...each(
    "autogen_ext.models.",
    "openai.OpenAI openai.AzureOpenAI anthropic.Anthropic ollama.Ollama",
    "ChatCompletionClient",
    model(true),
  ),
  ["autogen_ext.models.replay.ReplayChatCompletionClient", { type: "model" }],
  [localExecutor, { type: "code_executor" }],
  ...each("autogen_core.tools.", "Static StaticStream", "Workbench", { type: "workbench" }),
  ...each(
    "autogen_core.model_context.",
    "Unbounded Buffered HeadAndTail",
    "ChatCompletionContext",
    {
      type: "chat_completion_context",
    },
  ),
  ["autogen_core.memory.ListMemory", { type: "memory" }],
  ...each("autogen_agentchat.base.", "And Or", "TerminationCondition", { type: "termination" }),
  ...each(
    "autogen_agentchat.conditions.",
    "MaxMessage TextMention TextMessage StopMessage TokenUsage Handoff Timeout SourceMatch FunctionCall",
    "Termination",
    { type: "termination" },
  ),
]);
