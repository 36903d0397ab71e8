import { abortable, type LoginOptions, ProtoError } from "@proto/core";
import { encodeRpc } from "@proto/wire";
import * as oauth from "oauth4webapi";
import { mirrorHeaders } from "../../headers.js";
import { modernMeta } from "../../wire.js";
import { type Challenge, readChallenge, splitScope, union } from "./challenge.js";
import { type Authority, discover, noOAuth, type ServerMetadata } from "./discovery.js";
import { requestTokens } from "./grants.js";
import { listenForRedirect } from "./redirect.js";
import { identify } from "./registration.js";
import { failure, quote, type Resource } from "./resource.js";
import type { Login, Saved } from "./store.js";

/** The authorization-code grant, with PKCE, through a person's browser. */
export async function logIn(
  resource: Resource,
  before: Saved,
  open: LoginOptions["open"],
  signal: AbortSignal,
): Promise<Login> {
  const authority = await discover(resource, await provoke(resource, signal), signal);
  if (!authority) throw noOAuth(resource);
  const { server, indicator } = authority;
  const { issuer, authorization_endpoint, token_endpoint: tokenEndpoint } = server;
  if (!authorization_endpoint || !server.code_challenge_methods_supported?.includes("S256")) {
    throw failure(resource, "offers no login with PKCE (S256), which MCP requires.");
  }
  checkIssuer(resource, before.login, issuer);

  const scopes = chooseScopes(resource, authority, before);
  const state = oauth.generateRandomState();
  const verifier = oauth.generateRandomCodeVerifier();
  const redirect = await listenForRedirect(state, resource.settings.redirectUri);
  try {
    const client = await identify(resource, server, redirect.uri, signal);
    const page = new URL(authorization_endpoint);
    const query = {
      response_type: "code",
      client_id: client.id,
      redirect_uri: redirect.uri,
      state,
      code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
      resource: indicator,
      scope: scopes.join(" "),
      // OpenID Connect ignores `offline_access` without it.
      prompt: scopes.includes("offline_access") ? "consent" : "",
    };
    for (const [key, value] of Object.entries(query)) if (value) page.searchParams.set(key, value);
    // What `open` starts may outlive the login, as a browser does, so only its failure counts.
    const opened = Promise.resolve(open(page.href)).then(() => redirect.arrived);
    const answer = await abortable(Promise.race([redirect.arrived, opened]), signal);

    const code = readCode(resource, server, client.id, answer, state);
    const login = { issuer, tokenEndpoint, indicator, client, scopes };
    const proof = { code, code_verifier: verifier, redirect_uri: redirect.uri };
    const tokens = await requestTokens(resource, login, "authorization_code", proof, signal);
    return { ...login, tokens };
  } finally {
    redirect.close();
  }
}

/** A configured client belongs to the issuer that it was first used with. */
function checkIssuer(resource: Resource, before: Login | undefined, issuer: string): void {
  const { clientId, issuer: configured } = resource.settings;
  if (configured || !before || before.client.id !== clientId || before.issuer === issuer) return;
  const advice = 'If "oauth.clientId" is for the new one, set "oauth.issuer" to it.';
  throw failure(resource, `has moved from ${quote(before.issuer)} to ${quote(issuer)}. ${advice}`);
}

/** Asks without a token, in the way of each transport, to be told where tokens come from. */
async function provoke(
  { http, url }: Resource,
  signal: AbortSignal,
): Promise<Challenge | undefined> {
  const method = "server/discover";
  const params = { _meta: modernMeta({}) };
  const accept = "application/json, text/event-stream";
  const post = {
    method: "POST",
    headers: { accept, "content-type": "application/json", ...mirrorHeaders(method, params) },
    body: encodeRpc({ kind: "request", id: 1, method, params }),
  };
  for (const call of [post, { headers: { accept } }]) {
    const reply = await http.request(url, { ...call, signal });
    reply.discard();
    const challenge = readChallenge(reply);
    if (challenge) return challenge;
  }
  return undefined;
}

function chooseScopes({ settings }: Resource, { server, scopes }: Authority, before: Saved) {
  if (settings.scope) return splitScope(settings.scope);
  // A login for one more scope must not lose those that other calls need.
  const kept = before.login?.issuer === server.issuer ? before.login.scopes : [];
  const all = union(scopes, kept, before.wanted);
  // Alone, it would take the place of the server's default scopes.
  const staysIn = all.length > 0 && server.scopes_supported?.includes("offline_access");
  return staysIn ? union(all, ["offline_access"]) : all;
}

/** Checks that the answer is from the issuer that we sent the person to (RFC 9207). */
function readCode(
  resource: Resource,
  server: ServerMetadata,
  client_id: string,
  answer: URLSearchParams,
  state: string,
): string {
  let code: string | null;
  try {
    code = oauth.validateAuthResponse(server, { client_id }, answer, state).get("code");
  } catch (error) {
    if (!(error instanceof oauth.AuthorizationResponseError)) {
      throw failure(
        resource,
        `sent an answer that cannot be trusted: ${ProtoError.from(error).message}.`,
      );
    }
    const why = quote([error.error, error.error_description].filter(Boolean).join(": "));
    throw failure(resource, `refused the login: ${why}.`, "forbidden");
  }
  if (!code) throw failure(resource, "sent the browser back without a code.");
  return code;
}
