import { hash } from "node:crypto";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { ProtoError } from "@proto/core";
import { type ImportedServers, toolsetGiven } from "@proto/gateway/config";

/**
 * Where a new config's secrets and store go, if they cannot lie beside it because one of its servers
 * is given that folder. That is with the user's settings.
 */
export function privateFolderFor(
  file: string,
  tools: ImportedServers["tools"],
): string | undefined {
  const beside = dirname(resolve(file));
  if (toolsetGiven(tools, beside, beside) === undefined) return undefined;
  const { XDG_CONFIG_HOME, APPDATA } = process.env;
  const name = `${basename(beside)}-${hash("sha256", resolve(file)).slice(0, 8)}`;
  const folder = join(XDG_CONFIG_HOME || APPDATA || join(homedir(), ".config"), "proto", name);
  const server = toolsetGiven(tools, beside, folder);
  if (server === undefined) return folder;
  throw new ProtoError(
    "invalid_config",
    `The server "${server}" is given a folder that would hold the gateway's secrets and its store. Give it a narrower one, or write the config outside it with --config.`,
  );
}
