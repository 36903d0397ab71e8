import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import {
  type ConnectOptions,
  isJsonObject,
  type Json,
  type JsonObject,
  ProtoError,
  parseJson,
} from "@proto/core";
import { stableId } from "@proto/wire";
import type { Settings } from "../config.js";
import { toComponent } from "./component.js";
import type { Plan } from "./plan.js";
import { providers } from "./providers.js";

/** Throws `invalid_config` for a team that is not allowed, and says where in its file. */
export function planTeam(settings: Settings, options: ConnectOptions): Plan {
  const { file } = settings;
  const plan: Plan = {
    team: {},
    lineup: "",
    clients: [],
    members: new Set(),
    agents: new Set(),
    toolsets: new Set(),
    hasExecutor: false,
  };
  const wrong = (path: string, problem: string) =>
    new ProtoError("invalid_config", [file, path, problem].filter(Boolean).join(": "));

  // AutoGen loads any mapping with these two keys that is where it looks. All of them are checked,
  // so that this need not know where it does.
  function rebuild(value: Json, path: string, speaker?: string): Json {
    if (Array.isArray(value))
      return value.map((item, index) => rebuild(item, `${path}[${index}]`, speaker));
    if (!isJsonObject(value)) return value;
    const below = (key: string) => (path ? `${path}.${key}` : key);
    const fieldsOf = (object: JsonObject, pathOf: typeof below, owner?: string): JsonObject =>
      Object.fromEntries(
        Object.entries(object).flatMap(([key, item]) =>
          item === undefined ? [] : [[key, rebuild(item, pathOf(key), owner)]],
        ),
      );
    if (!("provider" in value && "config" in value)) return fieldsOf(value, below, speaker);

    const { provider, config } = value;
    const rule = providers.get(`${provider}`);
    if (typeof provider !== "string" || !rule) throw wrong(path, notAllowed(provider));
    if (!isJsonObject(config)) throw wrong(below("config"), "expected a mapping");
    const owner = rule.type === "agent" ? `${config.name}` : undefined;
    if (owner) plan.members.add(owner);
    const given = fieldsOf(config, (key) => below(`config.${key}`), owner);
    const refuse = (problem: string) => wrong(path, problem);
    const changed = rule.change?.(given, { plan, settings, options, speaker, refuse });
    return {
      provider: rule.provider ?? provider,
      component_type: rule.type,
      config: changed ?? given,
    };
  }

  let source: Json;
  try {
    source = file ? readComponent(file, options) : toComponent(settings);
  } catch (error) {
    throw wrong("", ProtoError.from(error).message.replace(/^The message/, "The file"));
  }
  const team = rebuild(source, "");
  if (!isJsonObject(team) || team.component_type !== "team" || !team.provider || !team.config)
    throw wrong("", 'expected a team, with "provider" and "config", as dump_component() gives');
  return { ...plan, team, lineup: lineupOf(team) };
}

function lineupOf(component: Json): string {
  const { provider, config } = isJsonObject(component) ? component : {};
  const { name, agent, participants } = isJsonObject(config) ? config : {};
  const members = Array.isArray(participants) ? participants.map(lineupOf) : [];
  return stableId(provider, name, agent, members);
}

function readComponent(file: string, { directory = ".", limits }: ConnectOptions): Json {
  const bytes = readFileSync(resolve(directory, file));
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error("expected UTF-8; save it as that");
  return parseJson(new TextDecoder().decode(bytes), limits);
}

function notAllowed(provider: Json | undefined): string {
  const hint = /Tool$|Workbench$/.test(`${provider}`)
    ? 'give the team a toolset under "tools" in its place'
    : "the README of @proto/autogen lists those that are";
  return `the provider ${JSON.stringify(provider)} is not allowed, since loading one can run any code; ${hint}`;
}
