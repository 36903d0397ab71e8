import type { ReplySize } from "@proto/core/internal";
import type { WireArtifact, WirePart } from "../../wire.js";

/** A task's artifacts as they stand after the updates so far. */
export class Artifacts {
  readonly #byId = new Map<string, WireArtifact>();
  readonly #size: ReplySize;

  constructor(size: ReplySize) {
    this.#size = size;
  }

  has(id: string): boolean {
    return this.#byId.has(id);
  }

  add(artifact: WireArtifact, append: boolean): void {
    const earlier = append ? this.#byId.get(artifact.artifactId) : undefined;
    const key = keyOf(artifact.artifactId);
    if (earlier) this.#size.add(artifact.metadata ? artifact : artifact.parts, key);
    else this.#size.replace(artifact, key);
    const parts = earlier?.parts ?? [];
    for (const part of artifact.parts) parts.push(part);
    this.#byId.set(artifact.artifactId, {
      ...earlier,
      ...artifact,
      name: artifact.name ?? earlier?.name,
      description: artifact.description ?? earlier?.description,
      metadata: earlier?.metadata
        ? { ...earlier.metadata, ...artifact.metadata }
        : artifact.metadata,
      parts,
    });
  }

  /** Keeps only that they exist. */
  dropParts(): void {
    for (const artifactId of this.#byId.keys()) {
      this.#byId.set(artifactId, { artifactId, parts: [] });
      this.#size.drop(keyOf(artifactId));
    }
  }

  /** Forgets them all, and returns their ids. */
  clear(): string[] {
    const ids = [...this.#byId.keys()];
    for (const id of ids) this.#size.drop(keyOf(id));
    this.#byId.clear();
    return ids;
  }

  /** The chunks of `textId` are one text, and are given as one part. */
  list(textId: string): WireArtifact[] {
    return [...this.#byId.values()].map((artifact) => ({
      ...artifact,
      parts: artifact.artifactId === textId ? [joined(artifact.parts)] : [...artifact.parts],
    }));
  }
}

const keyOf = (id: string) => `artifact ${id}`;

function joined(parts: readonly WirePart[]): WirePart {
  return { text: parts.map(({ text }) => text).join("") };
}
