import { mkdir, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, format, isAbsolute, join, parse, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseEnv } from "node:util";
import { ProtoError } from "@proto/core";
import type { ImportedServers } from "@proto/gateway/config";
import { stringify } from "yaml";
import { privateFolderFor } from "./private-folder.js";

/** Writes a new config, and an env file with the variables of what was imported. Gives their names. */
export async function scaffold(
  file: string,
  { tools, env }: Pick<ImportedServers, "tools" | "env">,
  { force = false } = {},
): Promise<{ config: string; envFile?: string }> {
  const { dir, name } = parse(file);
  const apart = privateFolderFor(file, tools);
  const hasSecrets = Object.keys(env).length > 0;
  const envFile = hasSecrets ? format({ dir: apart ?? dir, name, ext: ".env" }) : undefined;
  const secrets = Object.entries(env).map(envLine).join("");
  const text = template(
    schemaFrom(dir),
    tools,
    envFile && (apart ? envFile : `${name}.env`),
    apart,
  );
  const create = async (path: string, content: string, mode?: number) => {
    // Writing into a file that is there would keep its permissions, or follow its link.
    if (force) await rm(path, { force: true });
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, content, { flag: "wx", mode });
  };
  try {
    if (envFile)
      await create(envFile, `# Keep this file out of version control.\n${secrets}`, 0o600);
    await create(file, text).catch(async (error) => {
      if (envFile) await rm(envFile);
      throw error;
    });
  } catch (cause) {
    const { code, path = file, message } = cause as NodeJS.ErrnoException;
    throw code === "EEXIST" ? existing(path) : new ProtoError("unavailable", message, { cause });
  }
  return { config: file, envFile };
}

export function existing(file: string): ProtoError {
  return new ProtoError("conflict", `${file} exists already. Give --force to replace it.`);
}

/** A dotenv file has no escapes, so a value takes whichever quotes give it back as it is. */
function envLine([name, value]: [string, string]): string {
  const line = ["'", '"', "`", ""]
    .map((quote) => `${name}=${quote}${value}${quote}\n`)
    .find((one) => (parseEnv(one) as Record<string, string>)[name] === value);
  if (line) return line;
  throw new ProtoError(
    "invalid_config",
    `The value for ${name} cannot be written in an env file. Put a variable in its place in the host's file.`,
  );
}

/** The schema of this installation, by a relative path where that is inside the config's folder. */
function schemaFrom(folder: string): string {
  const schema = createRequire(import.meta.url).resolve("#config-schema");
  const path = relative(resolve(folder), schema);
  return /^\.\.|\s/.test(path) || isAbsolute(path)
    ? pathToFileURL(schema).href
    : `./${path.replaceAll("\\", "/")}`;
}

function template(schema: string, tools: object, envFile?: string, apart?: string): string {
  const yaml = (value: object) => stringify(value, { lineWidth: 0, aliasDuplicateObjects: false });
  const store = apart
    ? `\n# A server below is given this folder, so secrets and tasks are kept outside it.\n${yaml({ store: `sqlite:${join(apart, "tasks.db")}` })}`
    : "";
  return `# yaml-language-server: $schema=${schema}
# "proto check" tries this file and its backends. "proto serve" serves them, and follows your edits.

listen: 127.0.0.1:7700
${store}
# Variables, for \${NAME} in any text here. The environment wins over the file.
${envFile ? yaml({ envFile }) : `# envFile: ${join(apart ?? "", ".env")}\n`}
# Each agent is served on every protocol that can express it.
agents:
  # coder: { protocol: acp, command: [node, agent.js], cwd: ../app }
  # planner: { protocol: a2a, url: "http://127.0.0.1:9001" }
  # helper: { model: gpt, tools: [files], instructions: Be brief. }

# Toolsets, such as MCP servers.
${Object.keys(tools).length > 0 ? yaml({ tools }) : "tools:\n"}  # files: { protocol: mcp, command: [node, server.js] }
  # search: { protocol: mcp, url: "http://127.0.0.1:9002/mcp" }

# Models are served under /v1.
models:
  # gpt: { protocol: openai, model: gpt-4.1, apiKey: "\${OPENAI_API_KEY}" }

# Who may call. Without this, any program on this machine may.
# auth:
#   keys:
#     alice: { key: "\${ALICE_KEY}", allow: [coder, "files/read_*"] }
`;
}
