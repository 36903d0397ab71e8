// The gateway is the only way between a caller and a backend, but both are in the test's process.
// So a probe can tell the backend what to do, and see what reached it, without going by the wire.

const acts = new Map();
const conversations = new Map();

/**
 * Sets what a backend does with the message that holds the act's `cue`. It says `first`, waits for
 * `gate`, and then fails with `failure`; or it asks if `asks`, and replies with `text`, `file` and `data`.
 */
export function setAct(plan = {}) {
  const cue = `cue-${acts.size + 1}-`;
  const heard = Promise.withResolvers();
  const stopped = Promise.withResolvers();
  const act = {
    text: `Done with ${cue}.`,
    ...plan,
    cue,
    reached: heard.promise,
    stopped: stopped.promise,
    hear(content) {
      act.heard = content;
      heard.resolve();
    },
    /** The backend calls this when its own protocol tells it to stop. */
    stop() {
      act.isStopped = true;
      stopped.resolve();
    },
  };
  acts.set(cue, act);
  return act;
}

/**
 * The act for a message that has reached a backend. A backend that is sent the history gives that as
 * `earlier`. One that keeps it gives its own id for the `conversation`.
 */
export function receive({ text = "", files = [], data = [], earlier = "", conversation }) {
  const act = acts.get(text.match(/cue-\d+-/g)?.at(-1));
  if (!act) throw new Error(`There is no cue in: ${text}`);
  const known = conversation === undefined ? earlier : (conversations.get(conversation) ?? "");
  act.hear({ text, files, data, earlier: known });
  if (conversation !== undefined) conversations.set(conversation, `${known}${text}${act.text}`);
  return act;
}

export const question = { text: "Which size?", options: ["small", "large"] };

/** The part of an act before the reply. Throws the act's failure. */
export async function perform(act, { say, ask, signal }) {
  if (signal?.aborted) act.stop();
  signal?.addEventListener("abort", act.stop);
  if (act.first) await say?.(act.first);
  await Promise.race([act.gate, act.stopped]);
  if (act.failure) throw new Error(act.failure);
  if (act.asks) act.answer = await ask();
}

/** Sorts a protocol's blocks. `read` gives `{ text }`, `{ file: { mediaType, bytes } }` or `{ data }`. */
export function contentOf(blocks, read, gap = "\n") {
  const parts = blocks.map(read);
  const all = (key) => parts.flatMap((part) => (part?.[key] === undefined ? [] : [part[key]]));
  return { text: all("text").join(gap), files: all("file"), data: all("data") };
}

export const dataUrl = ({ mediaType, bytes }) => `data:${mediaType};base64,${bytes}`;

export function fromDataUrl(url) {
  const [, mediaType, bytes] = /^data:(.*);base64,(.*)$/.exec(url) ?? [];
  return { mediaType, bytes };
}

export const isPicture = (file) => file.mediaType.startsWith("image/");
