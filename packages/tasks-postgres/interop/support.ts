import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";
import { openPostgresStore } from "../src/index.js";

export const newSchema = () => `s_${randomUUID().slice(0, 8)}`;

/** A store that is closed when the test ends. */
export async function open(url, options) {
  const store = await openPostgresStore(url, options);
  onTestFinished(() => store.close());
  return store;
}

const text = (seq, words = `${seq}`) => ({ type: "text", text: words, seq, at: 1 });

export function fresh(id, fields = {}) {
  const task = {
    id,
    caller: "ann",
    agent: "coder",
    conversationId: id,
    messageId: id,
    state: "working",
    seq: 1,
    createdAt: 1,
    updatedAt: 1,
    owner: "node",
    attempt: 1,
    ...fields,
  };
  return { task, events: [text(1)] };
}

export function insert(store, id, fields) {
  const change = fresh(id, fields);
  return store.insert(change.task, () => change);
}

export const step = (task, words) => ({
  task: { ...task, seq: task.seq + 1 },
  events: [text(task.seq + 1, words)],
});

/** Stands between a store and the server at `url`, and can lose what passes. */
export async function startRelay(url) {
  const target = new URL(url);
  const links = new Set();
  const server = createServer({ allowHalfOpen: true }, (near) => {
    const link = { near, far: connect(target.port, target.hostname), isLost: relay.isLosing };
    links.add(link);
    for (const [from, to] of [
      [near, link.far],
      [link.far, near],
    ]) {
      from.on("data", (data) => {
        link.isListener ||= data.includes("LISTEN ");
        if (!link.isLost) to.write(data);
      });
      from.on("error", () => {}).on("end", () => link.isLost || to.end());
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const { near, far } of links) for (const socket of [near, far]) socket.destroy();
    server.close();
  });
  const relay = {
    url: Object.assign(new URL(url), { port: server.address().port }).href,
    /** Whether new connections are accepted and then hear nothing. */
    isLosing: false,
    /** Leaves open connections half-open for good. */
    lose(which = () => true) {
      for (const link of links) link.isLost ||= which(link);
    },
    listeners: () => [...links].filter(({ isListener, isLost }) => isListener && !isLost).length,
  };
  return relay;
}
