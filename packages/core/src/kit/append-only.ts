import { stringifyJson } from "../json.js";
import type { Part } from "../message.js";
import type { AgentEvent, Artifact } from "../ports/agent.js";
import type { TaskEventBody } from "../tasks.js";

/** What a reader is told when a task's output is void. */
export const restartNotice = "The task began again. Ignore its output so far.";

/** An event for a stream that cannot take text back. Either field may be missing. */
export interface Appended<Event> {
  /** Says that earlier output is void. It goes first, and apart from the text around it. */
  notice?: string;
  event?: Event;
}

/**
 * Fits output to a stream that can only grow. Of an artifact that is replaced by more of the same,
 * only the rest is passed on. Any other replacement, and a restart, come with a notice.
 */
export class AppendOnly {
  readonly #sent = new Map<string, Digest>();
  #hasOutput = false;

  next<Event extends AgentEvent | TaskEventBody>(event: Event): Appended<Event> {
    if (event.type === "restart") {
      const notice = this.#hasOutput ? restartNotice : undefined;
      this.#sent.clear();
      this.#hasOutput = false;
      return { notice };
    }
    this.#hasOutput ||= event.type === "text" || event.type === "artifact";
    if (event.type !== "artifact") return { event };

    const { artifact, append } = event;
    const earlier = this.#sent.get(artifact.id);
    this.#sent.set(artifact.id, digestOf(artifact.parts, append ? earlier : undefined));
    if (append || !earlier?.length) return { event };
    const parts = restOf(artifact.parts, earlier);
    if (!parts) return { notice: replacedNotice(artifact), event };
    if (parts.length === 0) return {};
    return { event: { ...event, artifact: { ...artifact, parts }, append: true } };
  }

  /** Says that the reader has output from before the first event here, which a restart would void. */
  continues(): this {
    this.#hasOutput = true;
    return this;
  }
}

/** It voids one artifact alone: the rest of the output holds, and is not sent again. */
function replacedNotice({ name, parts }: Artifact): string {
  const subject = name ? `"${name}"` : "An earlier piece of output";
  const isEmpty = parts.every((part) => part.type === "text" && part.text === "");
  return isEmpty
    ? `${subject} was withdrawn.`
    : `${subject} was replaced. Its new version follows.`;
}

/** Stands for what was sent, which may be too much to keep. It is the same however that was cut up. */
type Digest = { length: number; low: number; high: number };

const contentOf = (part: Part) =>
  part.type === "text" ? part.text : stringifyJson({ ...part, native: undefined });

function digestOf(parts: readonly Part[], earlier?: Digest): Digest {
  let { length, low, high } = earlier ?? { length: 0, low: 1, high: 1 };
  for (const part of parts) {
    const content = contentOf(part);
    length += content.length;
    for (let index = 0; index < content.length; index++) {
      const unit = content.charCodeAt(index);
      low = Math.imul(low ^ unit, 0x01000193);
      high = Math.imul(high ^ (high >>> 15) ^ unit, 0x5bd1e995);
    }
  }
  return { length, low, high };
}

/** What `parts` have after what was sent, or nothing if they do not begin with that. */
function restOf(parts: readonly Part[], sent: Digest): Part[] | undefined {
  const head: Part[] = [];
  const rest: Part[] = [];
  let left = sent.length;
  for (const part of parts) {
    const { length } = contentOf(part);
    if (length <= Math.max(left, 0)) head.push(part);
    else if (left > 0 && part.type === "text") {
      head.push({ ...part, text: part.text.slice(0, left) });
      rest.push({ ...part, text: part.text.slice(left) });
    } else rest.push(part);
    left -= length;
  }
  const { length, low, high } = digestOf(head);
  return length === sent.length && low === sent.low && high === sent.high ? rest : undefined;
}
