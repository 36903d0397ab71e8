import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const relay = fileURLToPath(new URL("relay.js", import.meta.url));

export function freshSocket() {
  const directory = mkdtempSync(join(tmpdir(), "proto-matrix-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  return join(directory, "socket");
}

/** The settings of a command whose stdio is served here, by `accept(socket, args)`. */
export async function command(accept) {
  const path = freshSocket();
  const server = createServer((socket) => {
    socket
      .on("error", () => {})
      .once("readable", () => {
        const bytes = socket.read();
        const end = bytes.indexOf("\n") + 1;
        socket.unshift(bytes.subarray(end));
        accept(socket, JSON.parse(bytes.subarray(0, end)));
      });
  });
  await once(server.listen(path), "listening");
  onTestFinished(() => void server.close());
  return { command: [process.execPath, relay], env: { SOCKET: path } };
}
