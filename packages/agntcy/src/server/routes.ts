const runOperations = {
  "POST ": "create",
  "POST /wait": "createAndWait",
  "POST /stream": "createAndStream",
  "GET /ID": "get",
  "POST /ID": "resume",
  "DELETE /ID": "delete",
  "GET /ID/wait": "wait",
  "GET /ID/stream": "stream",
  "POST /ID/cancel": "cancel",
} as const;

const otherOperations = {
  "POST /agents/search": "searchAgents",
  "GET /agents/ID": "getAgent",
  "GET /agents/ID/descriptor": "getDescriptor",
  "POST /threads": "createThread",
  "POST /threads/search": "searchThreads",
  "GET /threads/ID": "getThread",
  "PATCH /threads/ID": "patchThread",
  "DELETE /threads/ID": "deleteThread",
  "GET /threads/ID/history": "getHistory",
  "POST /threads/ID/copy": "copyThread",
  "GET /threads/ID/runs": "listRuns",
  "POST /runs/search": "searchRuns",
} as const;

type ValueOf<T> = T[keyof T];
export type Operation = ValueOf<typeof runOperations> | ValueOf<typeof otherOperations>;

export interface Route {
  method: string;
  operation: Operation;
  /** The ids in the path, still percent-encoded. */
  ids: { agents?: string; threads?: string; runs?: string };
}

// Runs exist twice: alone, and on a thread.
const table = [
  ...Object.entries(otherOperations),
  ...["/runs", "/threads/ID/runs"].flatMap((base) =>
    Object.entries(runOperations).map(
      ([key, name]) => [key.replace(" ", ` ${base}`), name] as const,
    ),
  ),
].map(([key, operation]) => {
  const [method = "", path = ""] = key.split(" ");
  const pattern = path.replace(/(\w+)\/ID/g, "$1/(?<$1>[^/]+)");
  return { method, operation, pattern: new RegExp(`^${pattern}/?$`) };
});

/** The operations at a path, under any method. A fixed word goes before an id. */
export function matchRoutes(path: string): Route[] {
  return table.flatMap(({ pattern, ...route }) => {
    const match = pattern.exec(path);
    return match ? { ...route, ids: { ...match.groups } } : [];
  });
}
