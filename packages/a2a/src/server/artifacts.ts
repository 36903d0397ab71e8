import type { WireArtifact, WirePart } from "../wire.js";

/** A task's artifacts as they stand after the updates so far. */
export class Artifacts {
  readonly #byId = new Map<string, WireArtifact>();

  has(id: string): boolean {
    return this.#byId.has(id);
  }

  add(artifact: WireArtifact, append: boolean): void {
    const earlier = append ? this.#byId.get(artifact.artifactId) : undefined;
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
    for (const artifactId of this.#byId.keys())
      this.#byId.set(artifactId, { artifactId, parts: [] });
  }

  /** Forgets them all, and returns their ids. */
  clear(): string[] {
    const ids = [...this.#byId.keys()];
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

function joined(parts: readonly WirePart[]): WirePart {
  return { text: parts.map(({ text }) => text).join("") };
}
