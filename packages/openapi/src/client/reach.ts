import { type HttpClient, statusError } from "@proto/wire";
import type { Catalog } from "./catalog.js";

/**
 * Sends `HEAD` to the base URL of the API's first tool. Few APIs serve anything there, so a 404 will do.
 * Some refuse any key there, so a refusal shows nothing.
 */
export async function reach(
  catalog: Catalog,
  { client, name, signal }: { client: HttpClient; name: string; signal: AbortSignal },
): Promise<boolean> {
  const [tool] = catalog.tools;
  if (!tool) return false;
  const operation = catalog.operation(tool.name);
  const { origin, pathname, search } = new URL(operation.baseUrl);
  const { headers } = catalog.credentials(operation, undefined);
  const reply = await client.request(origin + pathname + search, {
    method: "HEAD",
    headers,
    signal,
  });
  reply.discard();
  const { status } = reply;
  const error = statusError(status, name);
  if (error.code === "unavailable" || error.code === "timeout") throw error;
  return status !== 401 && status !== 403;
}
