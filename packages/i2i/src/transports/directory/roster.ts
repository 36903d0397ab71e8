import { join } from "node:path";
import type { Roster } from "../../wire/address.js";
import { type Folder, unlessGone } from "./folder.js";
import { keyOf } from "./names.js";

const maxBytes = 1024 * 1024;

/** A peer stays one while its process is down, so that it finds its copies when it is back. */
export function addPeer(folder: Folder, name: string): Promise<void> {
  return folder.write(`agent-${keyOf(name)}`, `${name}\n`, ".peers");
}

export function addGroup(folder: Folder, name: string, members: readonly string[]): Promise<void> {
  return folder.write(`group-${keyOf(name)}`, `${members.join("\n")}\n`, ".groups");
}

export async function readRoster(folder: Folder): Promise<Roster> {
  const read = async (subfolder: ".peers" | ".groups") => {
    const lists = new Map<string, string[]>();
    for (const file of await folder.list(subfolder)) {
      if (file.startsWith(".")) continue;
      const text = `${(await unlessGone(folder.read(join(folder.root, subfolder, file), maxBytes))) ?? ""}`;
      lists.set(
        file,
        text.split("\n").flatMap((line) => line.trim() || []),
      );
    }
    return lists;
  };
  const [peers, groups] = await Promise.all([read(".peers"), read(".groups")]);
  return {
    peers: [...peers.values()].flat(),
    members: (group) => groups.get(`group-${keyOf(group)}`),
  };
}
