import { type Artifact, type Part, renderPart } from "@proto/core";
import { asDocument, download, nameOf } from "../files.js";
import { reveal } from "../format.js";
import { Parts } from "./content.js";

/** More text and data than this, such as a stream of rows, is shown as one text with a line for each. */
const mostBoxes = 100;

/**
 * An artifact, with one Download: that of its file, or else of its text and data together. Several
 * files are never made one, so each has its own.
 */
export function ArtifactView({ artifact }: { artifact: Artifact }) {
  const { name, description } = artifact;
  const parts = artifact.parts.filter((part) => part.type !== "text" || part.text !== "");
  const files = parts.filter((part) => part.type === "file");
  const rest = parts.filter((part) => part.type !== "file");
  // A file shows its own name.
  const [file] = files;
  const isJustFile = file && parts.length === 1 && (!name || name === nameOf(file, name));
  const shown = rest.length > mostBoxes ? [asLines(rest), ...files] : parts;
  const save = () => {
    // The artifact's name may be that of its file, such as report.pdf.
    const whole = asDocument(rest, name && file ? `${name} (text)` : name);
    download(whole.name, whole.text);
  };
  return (
    <section class="stack tight" aria-label="Artifact">
      {!isJustFile && (
        <div class="row">
          <h2>{reveal(name || "Untitled")}</h2>
          {(rest.length > 0 || files.length === 0) && (
            <button type="button" class="small" onClick={save}>
              {files.some(({ bytes }) => bytes !== undefined) ? "Save the text" : "Download"}
            </button>
          )}
        </div>
      )}
      {description && <p class="text muted">{description}</p>}
      <Parts parts={shown} isCode folds="all" title={files.length === 1 ? name : undefined} />
    </section>
  );
}

const asLines = (parts: Part[]): Part => ({ type: "text", text: parts.map(renderPart).join("\n") });
