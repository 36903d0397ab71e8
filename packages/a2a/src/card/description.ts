import type { AgentDescription, JsonObject } from "@proto/core";
import { objectOf, objectsOf, omit } from "@proto/core/internal";
import { keep, kept, leftovers } from "../native.js";
import type { Card } from "../wire.js";

/** Addresses, security and signatures are the backend's own, and untrue of whoever relays it. */
export function fromCard(card: Card): AgentDescription {
  const { name, description, version, skills, defaultInputModes, defaultOutputModes, ...rest } =
    card;
  const own = ["supportedInterfaces", "securitySchemes", "securityRequirements", "signatures"];
  return {
    name,
    description,
    version,
    inputModes: defaultInputModes,
    outputModes: defaultOutputModes,
    skills: skills?.map(({ id, name = id, description, ...others }) => ({
      id,
      name,
      description,
      ...keep(omit(others, "securityRequirements")),
    })),
    ...keep({
      ...omit(rest, ...own),
      capabilities: leftovers(omit(card.capabilities, "streaming", "pushNotifications")),
    }),
  };
}

/** Fills in what a card requires and the description lacks, so that no required field is empty. */
export function toCard(agent: AgentDescription, own: JsonObject): JsonObject {
  const { name } = agent;
  const description = agent.description || `The agent ${name}.`;
  const skills = filled(agent.skills, { id: name, name, description });
  return {
    ...kept(agent),
    name,
    description,
    version: agent.version || "0.0.0",
    ...own,
    capabilities: { ...capabilitiesOf(agent), streaming: true, pushNotifications: true },
    defaultInputModes: filled(agent.inputModes, "text/plain"),
    defaultOutputModes: filled(agent.outputModes, "text/plain"),
    skills: skills.map((skill) => ({
      tags: [skill.id],
      ...kept(skill),
      id: skill.id,
      name: skill.name,
      description: skill.description || skill.name,
    })),
  };
}

function filled<T>(items: T[] | undefined, fallback: NoInfer<T>): T[] {
  return items?.length ? items : [fallback];
}

export function capabilitiesOf(agent: AgentDescription | undefined): JsonObject {
  return objectOf(kept(agent).capabilities);
}

/** The extensions that a card's capabilities require, and that are not among `asked`. */
export function missingExtensions({ extensions }: JsonObject, asked: string[]): string[] {
  return objectsOf(extensions)
    .filter(({ uri, required }) => required === true && !asked.includes(`${uri}`))
    .map(({ uri }) => `${uri}`);
}
