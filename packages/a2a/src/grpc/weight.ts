import type { DescField, DescMessage } from "@bufbuild/protobuf";
import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";

/** What a field costs once it is decoded. On the wire it may take two bytes. */
const fieldBytes = 64;

/** The shape of what a field holds: a message, or a map's entry with a message as its value. */
type Shape = DescMessage | { entryOf: DescMessage };

/** About how much memory decoding `bytes` takes, found without decoding them. */
export function weighEncoded(type: DescMessage, bytes: Buffer, maxDepth: number): number {
  let fields = 0;
  const count = (shape: Shape, encoded: Uint8Array, depth: number) => {
    const reader = new BinaryReader(encoded);
    while (reader.pos < reader.len) {
      const [number, wireType] = reader.tag();
      const inner = wireType === WireType.LengthDelimited && shapeAt(shape, number);
      fields++;
      if (inner && depth < maxDepth) count(inner, reader.bytes(), depth + 1);
      else reader.skip(wireType, number);
    }
  };
  try {
    count(type, bytes, 0);
  } catch {
    // Decoding stops at the same fault, and names it.
  }
  return bytes.length + fields * fieldBytes;
}

function shapeAt(shape: Shape, number: number): Shape | undefined {
  if ("entryOf" in shape) return number === 2 ? shape.entryOf : undefined;
  const field: DescField | undefined = shape.fields.find((one) => one.number === number);
  return field?.message && (field.fieldKind === "map" ? { entryOf: field.message } : field.message);
}
