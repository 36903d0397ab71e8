import { type Caller, FairTable, type JsonObject, type Records } from "@proto/core";
import { budget, objectOf, objectsOf, stringOf, weigh } from "@proto/core/internal";

type Entry = { previous?: string; items: JsonObject[] };

/**
 * What `previous_response_id` stands for, where the backend has no such thing. An agent's turns are
 * stored, as its tasks are. A model's calls are not, so those are only remembered for a while.
 */
export class History {
  readonly #capacity = Math.min(64 * 1024 * 1024, budget().heapBytes / 16);
  readonly #recent = new FairTable<Entry>({
    what: "remembered responses",
    capacity: this.#capacity,
    sizeOf: weigh,
  });

  async has(records: Records, caller: Caller, id: string): Promise<boolean> {
    return (await this.#get(records, caller, id)) !== undefined;
  }

  /** Every item up to the end of that response, or nothing if any of it is not known. */
  async read(records: Records, caller: Caller, id: string): Promise<JsonObject[] | undefined> {
    const turns: JsonObject[][] = [];
    let bytes = 0;
    for (let next: string | undefined = id; next !== undefined; ) {
      const entry: Entry | undefined = await this.#get(records, caller, next);
      if (!entry) return undefined;
      bytes += weigh(entry);
      budget().checkSize(bytes, "The history of that response");
      turns.push(entry.items);
      next = entry.previous;
    }
    return turns.reverse().flat();
  }

  async write(
    records: Records | undefined,
    caller: Caller,
    id: string,
    entry: Entry,
  ): Promise<void> {
    if (records) await records.put(keyOf(caller, id), entry);
    else if (weigh(entry) <= this.#capacity) this.#recent.add(keyOf(caller, id), caller.id, entry);
  }

  async #get(records: Records, caller: Caller, id: string): Promise<Entry | undefined> {
    if (!/^resp_\w{32}$/.test(id)) return undefined;
    const key = keyOf(caller, id);
    const found = this.#recent.get(key, caller.id) ?? (await records.get(key));
    if (!found) return undefined;
    const { items, previous } = objectOf(found);
    return { items: objectsOf(items), previous: stringOf(previous) };
  }
}

function keyOf(caller: Caller, id: string): string {
  return `${id} ${caller.id}`;
}
