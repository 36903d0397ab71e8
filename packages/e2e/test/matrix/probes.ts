// One probe for each table of the page. A probe gives what it saw, and knows nothing of either end.
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { inflateSync } from "node:zlib";
import { question, setAct } from "./stage.js";

const words = 'Grüße, 世界 🌍: "one"\n\ttwo \\ three';
const picture = {
  mediaType: "image/png",
  bytes:
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAAD0lEQVR4AQEEAPv/AMgyCgLKAQW29yoSAAAAAElFTkSuQmCC",
};
const pdf = {
  name: "report.pdf",
  mediaType: "application/pdf",
  bytes: Buffer.from("%PDF-1.7\n%\xff\xfe\x00\x01\n%%EOF\n", "latin1").toString("base64"),
};
const value = { order: 7, items: [{ size: "é", price: 0.5 }], paid: true };

const carried = (how?) => ({ verdict: "carried", how });
const broken = (how) => ({ verdict: "broken", how });
const degraded = (how) => ({ verdict: "degraded", how });

/** Whether `promise` settles. The limit only keeps a probe that has failed from hanging. */
async function settles(promise) {
  const done = new AbortController();
  const limit = sleep(60_000, false, { signal: done.signal }).catch(() => false);
  return Promise.race([promise.then(() => true), limit]).finally(() => done.abort());
}

/** Runs a turn that ought to complete, and has `judge` look at it if it did. */
async function exchange(talk, plan, sent, judge) {
  const act = setAct(plan);
  const reply = await talk({ ...sent, text: `${act.cue} ${sent.text ?? "Please."}` });
  return unexpected(act, reply) ?? judge(act, reply);
}

function unexpected({ heard }, { error }) {
  if (error === undefined) return heard ? undefined : broken("Nothing arrived.");
  return { verdict: heard ? "broken" : "refused", how: error };
}

/** The picture has one pixel, which every filter of PNG leaves as it is. */
function pixelOf({ bytes }) {
  const png = Buffer.from(bytes, "base64");
  const at = png.indexOf("IDAT") + 4;
  return inflateSync(png.subarray(at, at + png.readUInt32BE(at - 8))).subarray(1);
}

function judgeFile(file, { text, files = [] }) {
  const [found, other] = files.filter(({ mediaType }) => mediaType === file.mediaType);
  if (other) return broken("It arrived twice.");
  if (found?.bytes === file.bytes) return carried();
  if (found?.bytes && file === picture && pixelOf(found).equals(pixelOf(file)))
    return carried("The picture is encoded anew, with the same pixels.");
  const isNamed = text.includes(file.mediaType);
  return degraded(isNamed ? "The file arrives as a line that names it." : "The file is left out.");
}

function judgeData({ text, data = [] }) {
  if (data.some((one) => isDeepStrictEqual(one, value))) return carried();
  const isText = text.includes(JSON.stringify(value));
  return degraded(isText ? "The data arrives as JSON text." : "The data is left out.");
}

const fileIn = (file) => (talk) =>
  exchange(talk, {}, { file }, (act) => judgeFile(file, act.heard));
const fileOut = (file) => (talk) =>
  exchange(talk, { file }, {}, (_, reply) => judgeFile(file, reply));

function text(talk) {
  return exchange(talk, { text: `Re: ${words}` }, { text: words }, (act, reply) => {
    const isWhole = act.heard.text.includes(words) && reply.text.endsWith(act.text);
    if (!isWhole) return broken("The text changed.");
    if (act.heard.text !== `${act.cue} ${words}`) return degraded("The message is added to.");
    const heading = reply.text.slice(0, -act.text.length).trim();
    return carried(heading && `The reply is under the heading \`${heading}\`.`);
  });
}

async function streaming(talk, { kind }) {
  const seen = Promise.withResolvers();
  const gate = settles(seen.promise);
  const onOutput = (piece) => piece?.includes("First") && seen.resolve();
  const plan = { first: "First ", gate, text: "second" };
  return exchange(talk, plan, { onOutput }, async (_, reply) => {
    if (!(await gate)) return degraded("The output arrives at the end.");
    // A tool's first piece is progress, which is no part of its result.
    if (kind === "toolset" ? reply.text === "second" : reply.text.endsWith("First second"))
      return carried();
    return broken(`The pieces came to: ${reply.text}`);
  }).finally(seen.resolve);
}

async function asking(talk, { answer = "large" }) {
  const act = setAct({ asks: true });
  const asked = [];
  const onQuestion = (text) => asked.push(text) && answer;
  let reply = await talk({ text: `${act.cue} Please.`, onQuestion });
  const isReply = asked.length === 0 && reply.text?.includes(question.text);
  if (isReply) reply = await talk({ text: onQuestion(reply.text) });
  const isWhole = asked.length === 1 && asked[0].includes(question.text) && act.answer === answer;
  if (!isWhole || !reply.text?.includes(act.text))
    return unexpected(act, reply) ?? degraded(`The answer arrives as ${act.answer}.`);
  return carried(isReply ? "The question is the reply, and the next turn answers it." : undefined);
}

async function cancel(talk, _backend, warned) {
  const release = Promise.withResolvers();
  const act = setAct({ first: "Working ", gate: release.promise });
  try {
    const reply = await talk({ text: `${act.cue} Please.`, cancelAt: act.reached });
    if (!act.heard) return unexpected(act, reply);
    await settles(Promise.race([act.stopped, warned]));
    // A later call shows that no cancel is still on its way.
    if (!act.isStopped) await text(talk);
    if (!reply.isCancelled) return broken("The caller saw no cancel.");
    return act.isStopped ? carried() : degraded("The caller's wait ends, and the work goes on.");
  } finally {
    release.resolve();
  }
}

async function failure(talk) {
  const act = setAct({ failure: "The oven is cold." });
  const reply = await talk({ text: `${act.cue} Please.` });
  if (!act.heard) return unexpected(act, reply);
  if (reply.error === undefined) return broken("It looked like a success.");
  return reply.error.includes(act.failure) ? carried() : degraded("The reason is left out.");
}

function secondTurn(talk) {
  return exchange(talk, {}, {}, (first) =>
    exchange(talk, {}, {}, ({ heard: { text, earlier } }) => {
      if (first.heard.earlier) return broken("It joined another conversation.");
      if (text.includes(first.cue)) return degraded("The first turn is sent again, as text.");
      const isKnown = earlier.includes(first.heard.text) && earlier.includes(first.text);
      return isKnown ? carried() : degraded("The turn stands alone.");
    }),
  );
}

/**
 * `from` is the end that has to have the feature for there to be anything to send. `flag` is the
 * capability that promises it.
 */
export const features = [
  ["text", "Text", "caller", undefined, text],
  ["streaming", "Streaming", "backend", "streaming", streaming],
  ["pictureIn", "Files: a picture, to the backend", "caller", "files", fileIn(picture)],
  ["pictureOut", "Files: a picture, from the backend", "backend", "files", fileOut(picture)],
  ["pdfIn", "Files: a PDF, to the backend", "caller", "files", fileIn(pdf)],
  ["pdfOut", "Files: a PDF, from the backend", "backend", "files", fileOut(pdf)],
  [
    "dataIn",
    "Data, to the backend",
    "caller",
    "data",
    (talk) => exchange(talk, {}, { data: value }, ({ heard }) => judgeData(heard)),
  ],
  [
    "dataOut",
    "Data, from the backend",
    "backend",
    "data",
    (talk) => exchange(talk, { data: value }, {}, (_, reply) => judgeData(reply)),
  ],
  ["question", "A question", "backend", "questions", asking],
  ["cancel", "Cancel", "caller", "cancellation", cancel],
  ["failure", "Failure", "backend", undefined, failure],
  ["secondTurn", "A second turn", "backend", "conversations", secondTurn],
].map(([key, title, from, flag, probe]) => ({ key, title, from, flag, probe }));
