import type { JsonObject } from "@proto/core";
import { objectOf, objectsOf, stringOf } from "@proto/core/internal";
import {
  FILE_HEADERS_ONLY,
  formatPatch,
  parsePatch,
  type StructuredPatchHunk,
  structuredPatch,
} from "diff";
import { maxChangedLines } from "../from-wire/tool.js";
import { verbatim } from "./fields.js";

const noNewline = "\\ No newline at end of file";

/** A v1 diff, which has a file's two texts, as a Git patch with absolute paths and no prefixes. */
export function toV2Diff({ path, oldText, newText, ...rest }: JsonObject): JsonObject {
  const before = stringOf(oldText);
  const after = stringOf(newText) ?? "";
  const isNew = before === undefined;
  const name = quoted(stringOf(path) ?? "");
  const options = { context: 3, maxEditLength: maxChangedLines };
  const compared = structuredPatch("", "", before ?? "", after, undefined, undefined, options);
  const hunks = compared?.hunks ?? [rewritten(before ?? "", after)];
  const files = { oldFileName: isNew ? "/dev/null" : name, newFileName: name };
  const patch = { ...files, oldHeader: undefined, newHeader: undefined, hunks };
  const header = `diff --git ${name} ${name}\n${isNew ? "new file mode 100644\n" : ""}`;
  const body = hunks.length > 0 ? formatPatch(patch, FILE_HEADERS_ONLY) : "";
  return {
    ...rest,
    changes: [{ operation: isNew ? "add" : "modify", path, fileType: "text" }],
    patch: isNew || body ? { format: "git_patch", text: header + body } : undefined,
  };
}

/**
 * A v2 diff as v1 content. A patch does not hold whole files, so each hunk becomes a diff of its
 * own lines. Whatever else there is to say becomes text.
 */
export function toV1Diffs({ changes, patch, _meta }: JsonObject): JsonObject[] {
  const text = stringOf(objectOf(patch).text) ?? "";
  const files = objectOf(patch).format === "git_patch" ? hunksByFile(text) : undefined;
  const items = objectsOf(changes).flatMap((change): JsonObject[] => {
    const { operation, oldPath } = change;
    const path = stringOf(change.path) ?? "";
    const name = files?.has(path) ? path : quoted(path);
    const diffs = (files?.get(name) ?? []).map(({ lines }) => ({
      type: "diff",
      path,
      oldText: operation === "add" ? undefined : side(lines, "-"),
      newText: side(lines, "+"),
      _meta,
    }));
    files?.delete(name);
    if (diffs.length > 0 && (operation === "add" || operation === "modify")) return diffs;
    const paths = stringOf(oldPath) ? `${oldPath} -> ${path}` : path;
    return [verbatim(`${stringOf(operation) ?? "change"} ${paths}`), ...diffs];
  });
  return text && files?.size !== 0 ? [...items, verbatim(text, "diff")] : items;
}

/** By each file's name as the patch writes it. Nothing if the patch cannot be read. */
function hunksByFile(patch: string): Map<string, StructuredPatchHunk[]> | undefined {
  const files = new Map<string, StructuredPatchHunk[]>();
  try {
    for (const section of patch.split(/(?<=\n)(?=diff --git )/)) {
      // `parsePatch` unquotes names only in part.
      const [, from, to] = /^--- ([^\t\n]+)\t?\n\+\+\+ ([^\t\n]+)/m.exec(section) ?? [];
      const hunks = parsePatch(section).flatMap((file) => file.hunks);
      if (hunks.length > 0) files.set((to === "/dev/null" ? from : to) ?? "", hunks);
    }
    return files;
  } catch {
    return undefined;
  }
}

/** The text of a hunk before (`-`) or after (`+`) its change. */
function side(lines: string[], sign: string): string {
  return lines
    .map((line, index) => {
      if (line !== "" && line[0] !== " " && line[0] !== sign) return "";
      return line.slice(1) + (lines[index + 1]?.startsWith("\\") ? "" : "\n");
    })
    .join("");
}

/** One hunk that replaces every line. */
function rewritten(before: string, after: string): StructuredPatchHunk {
  const split = (text: string) => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const signed = (sign: string) => (line: string) =>
    sign + (line.endsWith("\n") ? line.slice(0, -1) : `${line}\n${noNewline}`);
  const removed = split(before).map(signed("-"));
  const added = split(after).map(signed("+"));
  const lines = [...removed, ...added];
  return { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines };
}

const escapes: Record<string, string> = { '"': '\\"', "\\": "\\\\", "\t": "\\t", "\n": "\\n" };

/** A path as Git writes it: in quotes, with C's escapes, if it has unusual characters. */
function quoted(path: string): string {
  const octal = (char: string) =>
    [...Buffer.from(char)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
  const escaped = path.replace(/["\\]|[^ -~]/gu, (char) => escapes[char] ?? octal(char));
  return escaped === path ? path : `"${escaped}"`;
}
