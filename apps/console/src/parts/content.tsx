import { type FilePart, type Part, stringifyJson, type ToolActivity } from "@proto/core";
import { reveal } from "../format.js";

// Everything that a backend wrote is shown here, and only ever as text nodes or an inert image.

/** No SVG, which is a document. */
const pictures = /^image\/(png|jpeg|gif|webp|avif)$/;

const Code = ({ text }: { text: string }) => <pre class="code">{reveal(text)}</pre>;

export const Data = ({ value }: { value: unknown }) => <Code text={stringifyJson(value, 2)} />;

/** With `isCode`, text is a tool's and not prose. */
export function Parts({ parts, isCode }: { parts?: Part[]; isCode?: boolean }) {
  return (
    <>
      {parts?.map((part, index) => (
        <Content key={index} part={part} isCode={isCode} />
      ))}
    </>
  );
}

function Content({ part, isCode }: { part: Part; isCode?: boolean }) {
  switch (part.type) {
    case "text":
      if (/^--- .*\n\+\+\+ .*\n@@ /m.test(part.text)) return <Diff text={part.text} />;
      return isCode ? <Code text={part.text} /> : <p class="text">{part.text}</p>;
    case "reasoning":
      return <p class="text muted">{part.text}</p>;
    case "data":
      return <Data value={part.data} />;
    case "file":
      return <File file={part} />;
    case "tool-call":
      return <Data value={{ tool: part.name, arguments: part.arguments }} />;
    case "tool-result":
      return <Parts parts={part.parts} isCode />;
  }
}

/** What a tool is given, and what it gives or would change. */
export const Activity = ({ activity: { input, output } }: { activity: ToolActivity }) => (
  <>
    <Parts parts={output} isCode />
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

function File({ file: { name = "file", mediaType = "", bytes, uri } }: { file: FilePart }) {
  const save = () => {
    // Under its own type, a blob could be opened as a page of this origin.
    const content = Uint8Array.from(atob(bytes ?? ""), (char) => char.charCodeAt(0));
    const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    URL.revokeObjectURL(href);
  };
  return (
    <div class="attachment">
      {bytes && pictures.test(mediaType) && (
        <img src={`data:${mediaType};base64,${bytes}`} alt={name} />
      )}
      <div class="row">
        <strong>{reveal(name)}</strong>
        <span class="muted">{mediaType}</span>
        {bytes !== undefined && (
          <button type="button" class="small" onClick={save}>
            Download
          </button>
        )}
      </div>
      {uri &&
        (/^https?:\/\//i.test(uri) ? (
          <a href={uri} target="_blank" rel="noopener noreferrer">
            {reveal(uri)}
          </a>
        ) : (
          <code>{reveal(uri)}</code>
        ))}
    </div>
  );
}
