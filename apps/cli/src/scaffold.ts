import { mkdir, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, format, isAbsolute, join, parse, relative, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { parseEnv } from "node:util";
import { type Adapter, type Backend, ProtoError } from "@proto/core";
import { type ImportedServers, sectionOf } from "@proto/gateway/config";
import { stringify } from "yaml";
import { privateFolderFor } from "./private-folder.js";

/** What a new config holds. */
type Contents = Pick<ImportedServers, "tools" | "env"> & Partial<ImportedServers>;

interface Options {
  force?: boolean;
  plugins?: string[];
  /** Their examples go into the config as comments. */
  adapters?: Adapter[];
}

/** Writes a new config, and an env file with the variables of what was imported. Gives their names. */
export async function scaffold(
  file: string,
  contents: Contents,
  options: Options = {},
): Promise<{ config: string; envFile?: string }> {
  const { tools, env } = contents;
  const { dir, name } = parse(file);
  const privateFolder = privateFolderFor(file, tools);
  const hasSecrets = Object.keys(env).length > 0;
  const envFile = hasSecrets ? format({ dir: privateFolder ?? dir, name, ext: ".env" }) : undefined;
  const secrets = Object.entries(env).map(envLine).join("");
  const text = template(contents, options, {
    schema: schemaFrom(dir),
    envFile: envFile && (privateFolder ? envFile : `${name}.env`),
    privateFolder,
  });
  const create = async (path: string, content: string, mode?: number) => {
    // Writing into a file that is there would keep its permissions, or follow its link.
    if (options.force) await rm(path, { force: true });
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
  const path = relativePath(folder, schema);
  return path.startsWith("./") && !/\s/.test(path) ? path : pathToFileURL(schema).href;
}

/** `path` as a config in `folder` names it. */
export function relativePath(folder: string, path: string): string {
  const way = relative(folder, path).split(sep).join("/");
  return way.startsWith("../") || isAbsolute(way) ? way : `./${way}`;
}

function template(
  contents: Contents,
  { plugins = [], adapters = [] }: Options,
  { schema, envFile, privateFolder }: { schema: string; envFile?: string; privateFolder?: string },
): string {
  const yaml = (value: object) => stringify(value, { lineWidth: 0, aliasDuplicateObjects: false });
  const section = (kind: Backend["kind"]) => {
    const key = sectionOf(kind);
    const backends = contents[key] ?? {};
    const written = Object.keys(backends).length > 0 ? yaml({ [key]: backends }) : `${key}:\n`;
    const examples = adapters.flatMap(({ cli }) => cli?.examples?.[kind] ?? []);
    return written + examples.map((lines) => `${lines.replace(/^/gm, "  # ")}\n`).join("");
  };
  const store = privateFolder
    ? `\n# A server below is given this folder, so secrets and tasks are kept outside it.\n${yaml({ store: `sqlite:${join(privateFolder, "tasks.db")}` })}`
    : "";
  return `# yaml-language-server: $schema=${schema}
# "proto check" tries this file and its backends. "proto serve" serves them, and follows your edits.

listen: 127.0.0.1:7700
${plugins.length > 0 ? `\n${yaml({ plugins })}` : ""}${store}
# Variables, for \${NAME} in any text here. The environment wins over the file.
${envFile ? yaml({ envFile }) : `# envFile: ${join(privateFolder ?? "", ".env")}\n`}
# Each agent is served on every protocol that can express it.
${section("agent")}  # helper: { model: gpt, tools: [files], instructions: Be brief. }

# Toolsets, such as MCP servers.
${section("toolset")}
# Models are served under /v1.
${section("model")}
# Who may call. Without this, any program on this machine may.
# auth:
#   keys:
#     alice: { key: "\${ALICE_KEY}", allow: [coder, "files/read_*"] }
`;
}
