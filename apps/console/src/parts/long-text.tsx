import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { plural } from "../format.js";
import { piecesOf } from "../pieces.js";

/** Of a text that is folded, this many pieces stay in view at each end. */
const keptPieces = 1;
const foldAbovePieces = 8;

/**
 * Text of any length, which may be growing. With `mayFold`, the middle of one that is very long when
 * it first shows is left out until it is asked for. What comes later is always shown.
 */
export function LongText({ text, mayFold }: { text: string; mayFold?: boolean }) {
  const pieces = useMemo(() => piecesOf(text), [text]);
  // The last piece may be only a word.
  const [foldEnd, setFoldEnd] = useState(
    mayFold && pieces.length > foldAbovePieces ? pieces.length - 1 - keptPieces : 0,
  );
  const folded = pieces.slice(keptPieces, Math.min(foldEnd, pieces.length - 1));
  const left = folded.reduce((sum, piece) => sum + piece.length, 0);
  return (
    <>
      {pieces.map((piece, index) => {
        if (index < keptPieces || index >= keptPieces + folded.length)
          return <Piece key={index} text={piece} />;
        return (
          index === keptPieces && (
            <button key="unfold" type="button" class="small unfold" onClick={() => setFoldEnd(0)}>
              Show {plural(left, "more character")}
            </button>
          )
        );
      })}
    </>
  );
}

/** To set a text node's content anew would drop the selection in it, so only its end is changed. */
function Piece({ text }: { text: string }) {
  const span = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    const node = (span.current?.firstChild ?? span.current?.appendChild(new Text())) as Text;
    const { data } = node;
    if (text.startsWith(data)) node.appendData(text.slice(data.length));
    else if (data.startsWith(text)) node.deleteData(text.length, data.length);
    else node.data = text;
  }, [text]);
  return <span ref={span} class="piece" />;
}
