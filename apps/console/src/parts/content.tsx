import { type Part, stringifyJson, type ToolActivity } from "@proto/core";
import { useMemo, useState } from "preact/hooks";
import type { JoinedFile } from "../file-joiner.js";
import { bytesOf, download, essenceOf, nameOf, textIn } from "../files.js";
import { plural, reveal } from "../format.js";
import { useFirstFew } from "./first-few.js";
import { LongText } from "./long-text.js";
import { Folded, Problem } from "./ui.js";

// Everything that a backend wrote is shown here, and only ever as text nodes or an inert image.

/** No SVG, which is a document. */
const pictures = /^image\/(png|jpeg|gif|webp|avif)$/;

/** A diff has an element for each line, so one that may be folded is plain text above this length. */
const longestDiff = 100_000;

/** What may be folded when it is very long. It is only ever what has a download. */
type Folds = "nothing" | "files" | "all";

export const Prose = ({ text, isMuted }: { text: string; isMuted?: boolean }) => (
  <p class={isMuted ? "text muted" : "text"}>
    <LongText text={text} />
  </p>
);

function Code({ text, mayFold }: { text: string; mayFold?: boolean }) {
  const shown = useMemo(() => reveal(text), [text]);
  return (
    <pre class="code">
      <LongText text={shown} mayFold={mayFold} />
    </pre>
  );
}

export function Data({ value, mayFold }: { value: unknown; mayFold?: boolean }) {
  const text = useMemo(() => stringifyJson(value, 2), [value]);
  return <Code text={text} mayFold={mayFold} />;
}

interface Manner {
  /** Text is a tool's and not prose. */
  isCode?: boolean;
  folds?: Folds;
  /** The name of a file that has none. */
  title?: string;
}

export function Parts({ parts, ...manner }: { parts?: Part[] } & Manner) {
  return (
    <>
      {parts?.map((part, index) => (
        <Content key={index} part={part} {...manner} />
      ))}
    </>
  );
}

function Content({ part, isCode, folds = "files", title }: { part: Part } & Manner) {
  return useMemo(() => contentOf(part, { isCode, folds, title }), [part, isCode, folds, title]);
}

function contentOf(part: Part, { isCode, folds, title }: Manner) {
  const mayFold = folds === "all";
  switch (part.type) {
    case "text": {
      const { text } = part;
      if (!(mayFold && text.length > longestDiff) && /^--- .*\n\+\+\+ .*\n@@ /m.test(text))
        return <Diff text={text} />;
      return isCode ? <Code text={text} mayFold={mayFold} /> : <Prose text={text} />;
    }
    case "reasoning":
      return <Prose text={part.text} isMuted />;
    case "data":
      return <Data value={part.data} mayFold={mayFold} />;
    case "file":
      return <File file={part} name={nameOf(part, title)} mayFold={folds !== "nothing"} />;
    case "tool-call":
      return <Data value={{ tool: part.name, arguments: part.arguments }} />;
    case "tool-result":
      return <Parts parts={part.parts} isCode folds={folds} />;
  }
}

/** What a tool is given, and what it gives or would change. A person approves this, so it is whole. */
export const Activity = ({ activity: { input, output } }: { activity: ToolActivity }) => (
  <>
    <Parts parts={output} isCode folds="nothing" />
    {input !== undefined && <Data value={input} />}
  </>
);

/** A unified diff. Every line of it is shown, whatever it looks like. */
function Diff({ text }: { text: string }) {
  const lines = text.replace(/\n$/, "").split("\n");
  const firstHunk = lines.findIndex((line) => line.startsWith("@@"));
  const kinds: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };
  return (
    <pre class="code diff">
      {lines.map((line, index) => (
        <span key={index} class={index < firstHunk ? "file" : kinds[line.charAt(0)]}>
          {`${reveal(line)}\n`}
        </span>
      ))}
    </pre>
  );
}

function File({ file, name, mayFold }: { file: JoinedFile; name: string; mayFold: boolean }) {
  const { mediaType, bytes, uri, chunks } = file;
  const [problem, setProblem] = useState<string>();
  const text = useMemo(() => textIn(file), [file]);
  const essence = essenceOf(mediaType);
  const save = () => {
    try {
      download(name, bytesOf(bytes ?? ""));
    } catch {
      setProblem("This file cannot be saved: its content was not sent as base64.");
    }
  };
  return (
    <div class="attachment">
      <div class="row">
        <strong>{reveal(name)}</strong>
        <span class="muted">{reveal(mediaType ?? "")}</span>
        {bytes !== undefined && (
          <button type="button" class="small" onClick={save}>
            Download
          </button>
        )}
      </div>
      <Problem error={problem} />
      {uri &&
        (/^https?:\/\//i.test(uri) ? (
          <a href={uri} target="_blank" rel="noopener noreferrer">
            {reveal(uri)}
          </a>
        ) : (
          <code>{reveal(uri)}</code>
        ))}
      {bytes && pictures.test(essence) && (
        <img src={`data:${essence};base64,${bytes}`} alt={name} />
      )}
      {text !== undefined && <Code text={text} mayFold={mayFold} />}
      {chunks && (
        <Folded
          summary={<small>Joined from {plural(chunks.length, "chunk")}</small>}
          body={<Chunks chunks={chunks} name={name} />}
        />
      )}
    </div>
  );
}

function Chunks({ chunks, name }: { chunks: string[]; name: string }) {
  const [shown, more] = useFirstFew(chunks, 20);
  return (
    <>
      <small>If these were files of their own, save each of them.</small>
      <div class="row">
        {shown.map((chunk, index) => (
          <button
            key={index}
            type="button"
            class="small"
            onClick={() => download(`${index + 1}-${name}`, bytesOf(chunk))}
          >
            Save chunk {index + 1}
          </button>
        ))}
        {more}
      </div>
    </>
  );
}
