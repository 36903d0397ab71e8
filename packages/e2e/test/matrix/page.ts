// Writes docs/compatibility.md from what the probes saw.
import { backends } from "./backends/index.js";
import { callers } from "./callers/index.js";
import { features } from "./probes.js";

const marks = { carried: "✓", degraded: "D", refused: "R", broken: "!" };

/** Padded as Biome pads one. */
function table(head, body) {
  const widths = head.map((_, at) => Math.max(3, ...[head, ...body].map((row) => row[at].length)));
  const line = (cells) => `| ${cells.map((cell, at) => cell.padEnd(widths[at])).join(" | ")} |`;
  return [head, widths.map((width) => "-".repeat(width)), ...body].map(line).join("\n");
}

const quoted = (message) => `\`${message.replace(/\bfar\b/g, "NAME")}\``;

function noteOf({ verdict, how, warnings }) {
  if (verdict === "refused") return quoted(how);
  const warned = warnings.map((one) => `Warning: ${quoted(one)}`);
  return [how, ...warned].filter(Boolean).join(" ");
}

function section({ key, title }, rows) {
  const notes = new Map();
  function mark(cell) {
    if (!cell) return "";
    const sign = marks[cell.verdict];
    const note = noteOf(cell);
    if (!note) return sign;
    const count = [...notes.values()].filter((label) => label.startsWith(sign)).length;
    if (!notes.has(note)) notes.set(note, `${sign}${count + 1}`);
    return notes.get(note);
  }
  const all = backends.map(({ name }) => [
    name,
    ...rows.get(name).map((cells) => mark(cells[key])),
  ]);
  const [body, blank] = [true, false].map((isUsed) =>
    all.filter((row) => row.slice(1).some(Boolean) === isUsed),
  );
  return [
    `## ${title}`,
    table(["Backend", ...callers.map(({ name }) => name)], body),
    [...notes]
      .map(([note, label]) => `- **${label}** ${note}`)
      .sort()
      .join("\n"),
    blank.length > 0 &&
      `These backends have no such thing: ${blank.map(([name]) => name).join("; ")}.`,
  ];
}

export function writePage(rows) {
  const cells = [...rows.values()].flat().flatMap(Object.values);
  const count = (verdict) => `${cells.filter((cell) => cell.verdict === verdict).length}`;
  const blanks = backends.length * callers.length * features.length - cells.length;
  const peers = (heading, ends) =>
    table(
      [heading, "Peer"],
      ends.map(({ name, peer }) => [name, peer]),
    );
  const blocks = [
    "# Compatibility",
    `What survives the crossing from each protocol that a gateway serves (${callers.length} columns) to each that it calls
(${backends.length} rows). A test writes this page from what it sees at both ends of a gateway, and fails if the page is
stale. \`npm run compatibility\` writes it anew.`,
    table(
      ["Mark", "Means", "Cells"],
      [
        ["✓", "carried. With a number, a note says how", count("carried")],
        [
          "D",
          "degraded. The note says how, and gives the [warning](crossing.md#what-is-lost)",
          count("degraded"),
        ],
        ["R", "refused, before the backend is called. The note gives the error", count("refused")],
        ["blank", "not tried: the end that would send it has no such thing", `${blanks}`],
      ],
    ),
    `The test also fails if a cell that both protocols can express is not carried, or one is degraded without a
warning. [The method](#method) says what each table shows, and which peers stood at each end.`,
    ...features.flatMap((feature) => section(feature, rows)),
    "## Method",
    `Calls go through a gateway in the test's process, over loopback and stdio. A caller of a model API calls a
model directly, and any other caller [as an agent](models.md#a-model-as-an-agent). Agents have
\`approvals: caller\`, so a permission does not wait for an operator. A warning has to reach the caller,
but that of a model API's caller, or of one that has cancelled, is read from the gateway's log.`,
    table(
      ["Table", "Carried means"],
      [
        ["Text", "quotes, line breaks and characters beyond ASCII arrive unchanged, both ways"],
        [
          "Streaming",
          "the backend holds its second piece until the caller has seen the first. A tool's piece is its progress",
        ],
        [
          "Files",
          "the content and the media type arrive as a file. Names and files by address are not looked at",
        ],
        [
          "Data",
          "a JSON value arrives as data, and not in text. A tool's is its arguments and its structured result",
        ],
        [
          "A question",
          "the caller is asked once, the backend gets the answer, and its reply comes back",
        ],
        [
          "Cancel",
          "the backend is told to stop, in its own protocol. For a model API, that is a closed connection",
        ],
        ["Failure", "the caller gets a failure in its own protocol, with the backend's reason"],
        [
          "A second turn",
          "the backend has the first turn, in the same session or as history, and a new conversation does not",
        ],
      ],
    ),
    peers("Caller", callers),
    peers("Backend", backends),
    `No hosted service is called. A row whose peer is ours shows what the gateway sends and reads, and not that
another implementation agrees, or that a given model takes pictures or PDFs. Each protocol is crossed in one
version and on one transport; its package's README says what the others lose. A model's tool calls and
reasoning are in [Models](models.md#relayed-or-translated). Object storage has no row, since its tools are fixed.`,
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
