import { realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { commandFields } from "@proto/wire";

const home = /^(~|\$\{(userHome|HOME)\})(?=$|[\\/])/;

/** Where a path leads once its links are followed. Its end need not exist. */
function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    const parent = dirname(path);
    return parent === path ? path : join(realPath(parent), basename(path));
  }
}

/** Whether `path` is `folder` or is below it, itself or by way of a link. */
export function isWithin(folder: string, path: string): boolean {
  const entry = join(realPath(dirname(path)), basename(path));
  return [entry, realPath(path)].some((one) => {
    const way = relative(realPath(folder), one);
    return way.split(sep)[0] !== ".." && !isAbsolute(way);
  });
}

/** The folders that a backend's command is given, each with the argument that names it. */
export function foldersGiven(
  { command, cwd }: Record<string, unknown>,
  directory: string,
): { argument: string; folder: string }[] {
  const [, ...args] = commandFields.command.safeParse(command).data ?? [];
  const base = resolve(directory, typeof cwd === "string" ? cwd : ".");
  return args.flatMap((argument, index) => {
    // As in `sh -c "server ."`, `--root=.`, `--dirs a,b` and `-v .:/data`.
    const words = args[index - 1] === "-c" ? argument.split(/[\s"']+/) : [argument];
    const pieces = words.flatMap((word) => [word, ...word.split(/[=,]/)]);
    const paths = pieces.flatMap((piece) => [piece.replace(/^file:\/\//, ""), piece.split(":")[0]]);
    return [...new Set(paths)]
      .flatMap((path) => (path ? resolve(base, path.replace(home, homedir())) : []))
      .filter(isFolder)
      .map((folder) => ({ argument, folder }));
  });
}

/** The first of these toolsets, of a config in `directory`, that is given a folder with `path` in it. */
export function toolsetGiven(
  tools: Record<string, Record<string, unknown>>,
  directory: string,
  path: string,
): string | undefined {
  const holds = ({ folder }: { folder: string }) => isWithin(folder, path);
  return Object.entries(tools).find(([, one]) => foldersGiven(one, directory).some(holds))?.[0];
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
