import { validate } from "@proto/wire";
import * as z from "zod";
import { at } from "../../wire.js";
import type { ServerMetadata } from "./discovery.js";
import { authMethodFor } from "./grants.js";
import { exchange, failure, quote, type Resource } from "./resource.js";
import type { Login } from "./store.js";

const registered = z.object({
  client_id: z.string().min(1),
  client_secret: z.string().optional(),
  token_endpoint_auth_method: z.string().optional(),
});

/**
 * Who we are to `server`: a configured client, a metadata document, or else a client registered now
 * (RFC 7591). An earlier registration is not reused, because a server that has forgotten it says so
 * only to the browser, and the login would hang.
 */
export async function identify(
  resource: Resource,
  server: ServerMetadata,
  redirectUri: string,
  signal: AbortSignal,
): Promise<Login["client"]> {
  const { clientId, clientSecret, clientMetadataUrl } = resource.settings;
  if (clientId) return { id: clientId, authMethod: authMethodFor(server, clientSecret) };
  if (clientMetadataUrl && server.client_id_metadata_document_supported) {
    return { id: clientMetadataUrl, authMethod: "none" };
  }
  const advice = `Register a client with ${quote(server.issuer)}, and set "oauth.clientId".`;
  if (!server.registration_endpoint) throw failure(resource, `registers no clients. ${advice}`);

  const isPublic = server.token_endpoint_auth_methods_supported?.includes("none");
  const asked = isPublic ? "none" : authMethodFor(server, "a secret");
  const canRefresh = server.grant_types_supported?.includes("refresh_token") ?? true;
  const { status, json } = await exchange(resource, server.registration_endpoint, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({
      client_name: "proto",
      application_type: "native",
      redirect_uris: [redirectUri],
      response_types: ["code"],
      grant_types: ["authorization_code", ...(canRefresh ? ["refresh_token"] : [])],
      token_endpoint_auth_method: asked,
    }),
    signal,
  });
  if (status >= 300) {
    const said = at(json, "error_description") ?? at(json, "error");
    const why = typeof said === "string" ? `${quote(said)}, ` : "";
    throw failure(resource, `refused to register a client (${why}HTTP ${status}). ${advice}`);
  }
  const client = validate(registered, json, `registration at "${resource.name}"`, "backend_failed");
  const authMethod = client.token_endpoint_auth_method ?? asked;
  return { id: client.client_id, secret: client.client_secret, authMethod };
}
