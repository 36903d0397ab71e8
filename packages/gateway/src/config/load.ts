import { resolve } from "node:path";
import { type Backend, isJsonObject } from "@proto/core";
import { isJsonFile, readConfigFile } from "./file.js";
import { splitHostServers } from "./host-file.js";
import { nameFor } from "./host-names.js";
import { declareHostServer } from "./host-servers.js";
import { type Config, configSchema } from "./schema.js";
import { type ConfigSource, check, type Path } from "./source.js";
import { editorVariables, readEnvFile, substitute, type Variables } from "./variables.js";
import type { GatewayConfig } from "./written.js";

/** A backend that a config names. Its settings are for its adapter to check. */
export interface Declaration {
  name: string;
  kind: Backend["kind"];
  path: Path;
  settings: Record<string, unknown>;
  /** The full path of the file that its `env` was read from, if it was. */
  envFile?: string;
  /** What was written for it and has no effect. */
  warnings?: string[];
}

export interface LoadedConfig {
  config: Config;
  source: ConfigSource;
  declarations: Declaration[];
}

const sections = { models: "model", tools: "toolset", agents: "agent" } as const;

/** Reads and checks a config: a file by its path, or an object, which is taken as it is. */
export async function loadConfig(given: string | GatewayConfig): Promise<LoadedConfig> {
  const isFile = typeof given === "string";
  const source = isFile
    ? await readConfigFile(given)
    : { value: given, directory: resolve(), locate: () => "config" };
  const isHostFile = isFile && isJsonFile(given) && !hasOurKeys(source.value);
  const { servers, rest } = splitHostServers(source, isHostFile);
  const variables = isFile ? await variablesOf(source, rest) : undefined;
  const config = check(
    source,
    [],
    configSchema,
    variables ? substitute(source, rest, variables) : rest,
  );

  const declarations = Object.entries(sections).flatMap(([section, kind]) =>
    Object.entries(config[section as keyof typeof sections]).map(
      ([name, settings]): Declaration => ({ name, kind, path: [section, name], settings }),
    ),
  );
  const titles = [...declarations.map(({ name }) => name), ...servers.map(({ title }) => title)];
  for (const server of servers) {
    const name = nameFor(server.title, titles);
    declarations.push(await declareHostServer(source, server, name, variables));
  }
  return { config, source, declarations };
}

function hasOurKeys(value: unknown): boolean {
  const keys = isJsonObject(value) ? Object.keys(value) : [];
  return keys.some((key) => key !== "mcpServers" && Object.hasOwn(configSchema.shape, key));
}

async function variablesOf(source: ConfigSource, written: unknown): Promise<Variables> {
  const outside = { ...editorVariables(source), ...process.env };
  const envFile =
    isJsonObject(written) && substitute(source, written.envFile, outside, ["envFile"]);
  if (typeof envFile !== "string") return outside;
  return { ...(await readEnvFile(source, ["envFile"], envFile)), ...outside };
}
