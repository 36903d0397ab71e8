import { unescape as decode } from "node:querystring";

export interface RouteMatch<Value> {
  value: Value;
  /** The variables of the path, decoded. */
  params: Record<string, string>;
}

interface Entry<Value> {
  methods: string[];
  pattern: RegExp;
  value: Value;
}

/**
 * Values by method and path, in keys such as `GET /tasks/{id}` and `GET,HEAD /card`. A variable takes
 * one segment, or with a pattern, as in `{id:.+}`, what that matches. A path may end in a slash. Of
 * two routes that match, the earlier wins.
 */
export class RouteTable<Value> {
  readonly #entries: Entry<Value>[];

  constructor(routes: Record<string, Value>) {
    this.#entries = Object.entries(routes).map(([key, value]) => {
      const [methods = "", path = ""] = key.split(" ");
      return { methods: methods.split(","), pattern: patternOf(path), value };
    });
  }

  match(method: string, path: string): RouteMatch<Value> | undefined {
    for (const { methods, pattern, value } of this.#entries) {
      const found = methods.includes(method) && pattern.exec(path);
      if (!found) continue;
      const params: Record<string, string> = {};
      for (const name in found.groups) {
        const text = found.groups[name] ?? "";
        params[name] = text.includes("%") ? decode(text) : text;
      }
      return { value, params };
    }
    return undefined;
  }

  has(path: string): boolean {
    return this.#entries.some(({ pattern }) => pattern.test(path));
  }

  /** The methods that a path takes. There are none for a path that is not in the table. */
  methodsAt(path: string): string[] {
    const entries = this.#entries.filter(({ pattern }) => pattern.test(path));
    return [...new Set(entries.flatMap(({ methods }) => methods))];
  }
}

function patternOf(path: string): RegExp {
  const source = path
    .replace(/\/$/, "")
    .replace(/\{(\w+)(?::([^}]+))?\}|[^\w/]/g, (literal, name, pattern = "[^/]+") =>
      name ? `(?<${name}>${pattern})` : `\\${literal}`,
    );
  return new RegExp(`^${source}/?$`);
}
