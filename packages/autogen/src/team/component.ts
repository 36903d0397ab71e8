import type { JsonObject } from "@proto/core";
import type { Member, Settings } from "../config.js";

/** AutoGen's own description of a team, or of a part of one. */
export type Component = { provider: string; component_type?: string; config: JsonObject };

const teams = {
  dialogue: "RoundRobinGroupChat",
  "round-robin": "RoundRobinGroupChat",
  selector: "SelectorGroupChat",
  swarm: "Swarm",
};

/** The team of a config, as a component file would have it. */
export function toComponent(settings: Settings): Component {
  const { kind = "round-robin", members = {}, model, selectorPrompt } = settings;
  const { stopOn = "TERMINATE" } = settings;
  const everyone = Object.keys(members).join(", ");
  const briefing = (name: string) =>
    `You are ${name}, in a chat between a user and: ${everyone}. When the user's task is done, write ${stopOn}.`;
  return {
    provider: `autogen_agentchat.teams.${teams[kind]}`,
    config: {
      participants: Object.entries(members).map(([name, member]) =>
        participant(name, { model, ...member }, briefing(name)),
      ),
      termination_condition: { provider: "proto.MemberMention", config: { text: stopOn } },
      ...(kind === "selector" && { model_client: modelClient(model) }),
      ...(selectorPrompt && { selector_prompt: selectorPrompt }),
    },
  };
}

function participant(name: string, member: Member, briefing: string): Component {
  const { description, agent, model, instructions, tools, handoffs } = member;
  const named = { name, ...(description && { description }) };
  if (agent) return { provider: "proto.Agent", config: { ...named, agent } };
  if (member.human) return { provider: "autogen_agentchat.agents.UserProxyAgent", config: named };
  if (member.executor)
    return { provider: "autogen_agentchat.agents.CodeExecutorAgent", config: named };
  return {
    provider: "autogen_agentchat.agents.AssistantAgent",
    config: {
      ...named,
      model_client: modelClient(model),
      system_message: instructions ? `${briefing}\n\n${instructions}` : briefing,
      toolsets: tools,
      handoffs,
      max_tool_iterations: 20,
      reflect_on_tool_use: true,
    },
  };
}

const modelClient = (model?: string): Component => ({ provider: "proto.Model", config: { model } });
