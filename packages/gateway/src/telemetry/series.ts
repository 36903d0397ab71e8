// Metrics as plain numbers, in Prometheus's text format. A client library checks, sorts and hashes
// the labels at every count, and a relay counts five things for each call.

type Labels = readonly (string | number)[];

/** The series of one metric, by the values of its labels. */
abstract class Family<Data> {
  readonly #name: string;
  readonly #head: string;
  readonly #labels: string[];
  readonly #series = new Map<string, { values: Labels; data: Data }>();

  constructor(type: string, name: string, help: string, labels: string[]) {
    this.#name = name;
    this.#head = `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n`;
    this.#labels = labels;
  }

  clear(): void {
    this.#series.clear();
  }

  render(): string {
    const lines = [...this.#series.values()].flatMap(({ values, data }) => {
      const own = values.map((value, index) => `${this.#labels[index]}="${escaped(value)}"`);
      return this.samples(data).map(({ suffix = "", label = [], value }) => {
        const labels = [label, own].flat().join();
        return `${this.#name}${suffix}${labels && `{${labels}}`} ${value}\n`;
      });
    });
    return this.#head + lines.join("");
  }

  protected of(values: Labels): Data {
    const key = values.join("\0");
    const known = this.#series.get(key);
    if (known) return known.data;
    const data = this.empty();
    this.#series.set(key, { values, data });
    return data;
  }

  protected abstract empty(): Data;
  protected abstract samples(data: Data): { suffix?: string; label?: string; value: number }[];
}

/** A counter or a gauge. */
export class Numbers extends Family<{ value: number }> {
  add(labels: Labels, amount = 1): void {
    this.of(labels).value += amount;
  }

  set(labels: Labels, value: number): void {
    this.of(labels).value = value;
  }

  protected empty() {
    return { value: 0 };
  }

  protected samples(data: { value: number }) {
    return [data];
  }
}

type Counts = { buckets: number[]; sum: number };

export class Histogram extends Family<Counts> {
  readonly #bounds: number[];

  constructor(name: string, help: string, labels: string[], bounds: number[]) {
    super("histogram", name, help, labels);
    this.#bounds = [...bounds, Number.POSITIVE_INFINITY];
  }

  observe(labels: Labels, value: number): void {
    const counts = this.of(labels);
    const index = this.#bounds.findIndex((bound) => value <= bound);
    counts.buckets[index] = (counts.buckets[index] ?? 0) + 1;
    counts.sum += value;
  }

  protected empty(): Counts {
    return { buckets: this.#bounds.map(() => 0), sum: 0 };
  }

  protected samples({ buckets, sum }: Counts) {
    let count = 0;
    const cumulative = this.#bounds.map((bound, index) => {
      count += buckets[index] ?? 0;
      const label = `le="${Number.isFinite(bound) ? bound : "+Inf"}"`;
      return { suffix: "_bucket", label, value: count };
    });
    return [...cumulative, { suffix: "_sum", value: sum }, { suffix: "_count", value: count }];
  }
}

function escaped(value: string | number): string {
  return `${value}`.replace(/[\\"]/g, "\\$&").replaceAll("\n", "\\n");
}
