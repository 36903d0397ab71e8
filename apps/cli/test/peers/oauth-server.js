// An MCP server and its authorization server, on two ports, both made of the official SDK's parts.
import { setTimeout as sleep } from "node:timers/promises";
import {
  InvalidGrantError,
  InvalidTokenError,
} from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import {
  createOAuthMetadata,
  getOAuthProtectedResourceMetadataUrl,
  mcpAuthMetadataRouter,
  mcpAuthRouter,
} from "@modelcontextprotocol/sdk/server/auth/router.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { listen } from "@proto/testing";
import express from "express";
import { onTestFinished } from "vitest";

/** Its tool `whoami` names the user. A refresh token is good once. A test may change the result. */
export async function protectedServer() {
  const issuerApp = express();
  const resourceApp = express();
  const listeners = await Promise.all([listen(issuerApp), listen(resourceApp)]);
  onTestFinished(() => Promise.all(listeners.map(({ close }) => close())));
  const issuerUrl = new URL(listeners[0].url);
  const resourceServerUrl = new URL("/mcp", listeners[1].url);

  const clients = new Map();
  const codes = new Map();
  const peer = {
    url: resourceServerUrl.href,
    accessTokens: new Map(),
    refreshTokens: new Map(),
    lifeSeconds: 3600,
    requiredScopes: ["read"],
    /** An OAuth error with which each refresh fails. */
    refreshError: undefined,
    refreshes: 0,
    /** The paths that the authorization server was asked for. */
    visits: [],
  };

  const secret = (table, value) => {
    const text = `secret-${crypto.randomUUID()}`;
    table.set(text, value);
    return text;
  };
  const spend = (table, text, resource) => {
    const grant = table.get(text);
    if (!table.delete(text) || resource?.href !== peer.url) {
      throw new InvalidGrantError(`${text} is not valid`);
    }
    return {
      token_type: "Bearer",
      expires_in: peer.lifeSeconds,
      access_token: secret(peer.accessTokens, grant),
      refresh_token: secret(peer.refreshTokens, grant),
    };
  };
  const provider = {
    clientsStore: {
      getClient: (id) => clients.get(id),
      registerClient: (client) => clients.set(client.client_id, client) && client,
    },
    /** The cookie says who is at the browser. Without one, the login is refused. */
    authorize(_client, { redirectUri, state, ...asked }, response) {
      const user = response.req.headers.cookie;
      const answer = user
        ? { code: secret(codes, { ...asked, user }) }
        : { error: "access_denied" };
      response.redirect(`${redirectUri}?${new URLSearchParams({ ...answer, state })}`);
    },
    challengeForAuthorizationCode: (_client, code) => codes.get(code).codeChallenge,
    exchangeAuthorizationCode: (_client, code, _verifier, _uri, resource) =>
      spend(codes, code, resource),
    async exchangeRefreshToken(_client, token, _scopes, resource) {
      peer.refreshes++;
      // Long enough for other calls to find the old token still in place.
      await sleep(200);
      if (peer.refreshError) throw peer.refreshError;
      return spend(peer.refreshTokens, token, resource);
    },
    verifyAccessToken(token) {
      const grant = peer.accessTokens.get(token);
      if (!grant) throw new InvalidTokenError(`${token} has expired`);
      return { token, scopes: grant.scopes, expiresAt: Infinity, extra: grant };
    },
  };

  issuerApp.use((request, _response, next) => peer.visits.push(request.path) && next());
  issuerApp.use(mcpAuthRouter({ provider, issuerUrl }));

  const oauthMetadata = createOAuthMetadata({ provider, issuerUrl });
  const resourceMetadataUrl = getOAuthProtectedResourceMetadataUrl(resourceServerUrl);
  const guard = (...args) =>
    requireBearerAuth({
      verifier: provider,
      requiredScopes: peer.requiredScopes,
      resourceMetadataUrl,
    })(...args);
  resourceApp.use(mcpAuthMetadataRouter({ oauthMetadata, resourceServerUrl }));
  resourceApp.post("/mcp", guard, async (request, response) => {
    const server = new McpServer({ name: "tracker", version: "1.0.0" });
    server.registerTool("whoami", {}, ({ authInfo }) => ({
      content: [{ type: "text", text: authInfo.extra.user }],
    }));
    const transport = new StreamableHTTPServerTransport({});
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  return peer;
}
