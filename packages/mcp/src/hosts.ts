// An entry point of its own, so that a host's file can be read without loading the adapter.
import type { Importer } from "@proto/core";
import * as z from "zod";
import { readHostFile } from "./hosts/blocks.js";
import { entrySchema } from "./hosts/server-entry.js";

/** Reads the MCP servers of Claude Desktop, Claude Code, Cursor and VS Code as toolsets. */
export const importer: Importer = {
  keys: ["mcpServers", "servers", "mcp", "projects"],
  schema: z
    .object({
      mcpServers: z.record(z.string(), entrySchema),
      servers: z.looseObject({}),
      mcp: z.looseObject({}),
      inputs: z.array(z.unknown()),
      sandbox: z.unknown(),
    })
    .partial(),
  read: readHostFile,
};
