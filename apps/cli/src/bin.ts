#!/usr/bin/env node
import module from "node:module";
import { homedir } from "node:os";
import { join } from "node:path";

// From Node 22, compiled code is kept for the next start. Node's own choice of a place, the temporary
// directory, is one where another user could plant code.
const { enableCompileCache } = module as { enableCompileCache?(directory: string): unknown };
try {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  enableCompileCache?.(join(XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), ".cache"), "proto"));
} catch {
  // A container's user may have no home.
}

await import("./program.js");
