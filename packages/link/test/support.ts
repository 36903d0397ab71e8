import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Channel, ProtoError } from "@proto/core";
import { createFrameDecoder, encodeFrame, listenIpc } from "@proto/ipc";
import { Script } from "@proto/testing";
import { afterAll, onTestFinished } from "vitest";

const root = mkdtempSync(join(tmpdir(), "ipc-"));
afterAll(() => rmSync(root, { recursive: true, force: true }));

let count = 0;
export const freshSocket = () => join(root, `${++count}.sock`);

export function closing(thing) {
  onTestFinished(() => thing.close());
  return thing;
}

/** Our server on a socket and a port, with the scripted agent unless `options` say otherwise. */
export async function serve(options = {}) {
  const script = new Script();
  const { path = freshSocket() } = options;
  const agents = { scripted: script.agent };
  return { ...closing(await listenIpc({ agents, listen: 0, ...options, path })), path, script };
}

/** The key `KEY-NAME` is the caller NAME's. */
export function authenticate(request) {
  const id = /^Bearer KEY-(\w+)$/.exec(request.header("authorization") ?? "")?.[1];
  if (!id) throw new ProtoError("unauthenticated", "The API key is not valid.");
  return { id };
}

export const rpc = (fields) => JSON.stringify({ jsonrpc: "2.0", ...fields });

/** A peer that has only the frames. `next` gives `undefined` once the server has closed. */
export async function rawPeer(address, source = "raw") {
  const socket = connect(address.path ? { path: address.path } : { ...address, host: "127.0.0.1" });
  onTestFinished(() => void socket.destroy());
  await once(socket, "connect");
  const frames = new Channel();
  const decoder = createFrameDecoder((frame) => frames.push(frame));
  socket.on("data", (chunk) => decoder.push(chunk)).on("close", () => frames.close());
  const reader = frames[Symbol.asyncIterator]();
  let id = 0;
  const peer = {
    socket,
    send(method, params, header = {}) {
      const payload = rpc({ id: ++id, method, params });
      socket.write(encodeFrame({ type: 1, msgId: BigInt(id + 100), source, payload, ...header }));
    },
    async next() {
      const { value } = await reader.next();
      return value && { ...value, ...JSON.parse(value.payload.toString() || "{}") };
    },
    call(method, params, header) {
      peer.send(method, params, header);
      return peer.next();
    },
  };
  return peer;
}

/** A socket of the test's own, whose connections go to `accept`. */
export async function rawServer(accept) {
  const path = freshSocket();
  const sockets = [];
  const server = createServer((socket) => {
    sockets.push(socket.on("error", () => {}));
    accept(socket);
  });
  await once(server.listen(path), "listening");
  const drop = () => {
    for (const socket of sockets.splice(0)) socket.destroy();
  };
  onTestFinished(() => {
    drop();
    server.close();
  });
  return { path, drop };
}
