import { createHash } from "node:crypto";
import {
  type AgentDescription,
  type Caller,
  createContext,
  FairTable,
  type HttpRequest,
  type HttpResponse,
  type JsonObject,
  ProtoError,
  type ServeOptions,
  stringifyJson,
} from "@proto/core";
import { jsonResponse } from "@proto/wire";
import { capabilitiesOf, toCard } from "../card/description.js";
import { bearerSecurity, securityFields } from "../card/security.js";
import { openSigner, type Signer } from "../card/signing.js";
import { withLegacyFields } from "../dialects/legacy-card.js";
import { refusal } from "../errors.js";
import { keep } from "../native.js";
import { bindings, type Version, versions } from "../wire.js";
import { a2aPeer, type Call } from "./call.js";

export const keysPath = "/.well-known/jwks.json";

const maxRemembered = 256;

/** What a caller without credentials is told of any name, whether or not an agent has it. */
const bareDescription: AgentDescription = {
  name: "agent",
  description: "Authenticate, and ask for the card again or for the extended card.",
  ...keep({ capabilities: { extendedAgentCard: true } }),
};

type CardCall = Omit<Call, "version">;

/** Whose card it is, and for whom. There is no `caller` for a request without credentials. */
export type CardSubject = Pick<Call, "url" | "base"> & { name: string; caller?: Caller };

export interface CardOptions extends Pick<ServeOptions, "security"> {
  signingKey?: string;
  directory?: string;
  /** Where the agent is on gRPC in this version, if anywhere. */
  grpcInterface(subject: CardSubject, version: Version): JsonObject | undefined;
}

/** Makes the cards of a server's agents. */
export class Cards {
  readonly #options: CardOptions;
  /** By their ETags. A card keeps its date and its signature for as long as it says the same. */
  readonly #served = new FairTable<{ body: string; date: string }>({
    what: "cards",
    capacity: maxRemembered,
  });
  #signer?: Promise<Signer>;

  constructor(options: CardOptions) {
    this.#options = options;
  }

  /** Throws `invalid_config` if the key cannot be used. */
  async signer(): Promise<Signer | undefined> {
    const { signingKey, directory } = this.#options;
    if (signingKey !== undefined) this.#signer ??= openSigner(signingKey, directory);
    return this.#signer;
  }

  async serve(request: HttpRequest, call: CardCall): Promise<HttpResponse> {
    return this.#reply(request, call, this.#cardOf(call, await describe(call)));
  }

  /** For a request without credentials where they are needed: how to bring them, and nothing else. */
  serveBare(request: HttpRequest, name: string): Promise<HttpResponse> | undefined {
    const { header, base } = request;
    const security = this.#options.security?.();
    if (!security || header("authorization") || header("x-api-key")) return undefined;
    const subject = { name, base, url: base };
    const own = { supportedInterfaces: this.#interfaces(subject), ...securityFields(security) };
    return this.#reply(request, subject, toCard(bareDescription, own));
  }

  async #reply(
    request: HttpRequest,
    call: Pick<CardSubject, "url" | "caller">,
    plain: JsonObject,
  ): Promise<HttpResponse> {
    const card = withLegacyFields(plain);
    const content = stringifyJson([card, (await this.signer())?.keys]);
    // Weak, because two processes sign the same card differently.
    const tag = `"${createHash("sha256").update(content).digest("base64url")}"`;
    const { body, date } = this.#served.peek(tag) ?? {
      body: stringifyJson(await this.#signed(call, card)),
      date: new Date().toUTCString(),
    };
    this.#served.add(tag, call.caller?.id ?? "", { body, date });
    // Private, because what an agent offers may depend on who asks.
    const headers = {
      etag: `W/${tag}`,
      "cache-control": "private, max-age=60",
      "last-modified": date,
      vary: "authorization, x-api-key",
    };
    if (request.header("if-none-match")?.includes(tag)) return { status: 304, headers };
    return jsonResponse(200, body, headers);
  }

  async serveKeys(): Promise<HttpResponse> {
    const signer = await this.signer();
    if (!signer) throw new ProtoError("not_found", "This server does not sign its cards.");
    return jsonResponse(200, stringifyJson(signer.keys));
  }

  async extended(call: Call): Promise<JsonObject> {
    const usual = await describe(call);
    const hasOwn = capabilitiesOf(usual).extendedAgentCard === true;
    // The bare card promises one. To its reader, the usual card is that.
    if (!hasOwn && !this.#options.security?.()) {
      throw refusal("unsupported", "UNSUPPORTED_OPERATION", "This agent has no extended card.");
    }
    const card = this.#cardOf(call, hasOwn ? await describe(call, { extendedCard: true }) : usual);
    return this.#signed(call, call.version === "1.0" ? card : withLegacyFields(card));
  }

  #cardOf(call: CardCall, description: AgentDescription): JsonObject {
    const { name } = call.agent;
    const security = this.#options.security?.();
    const schemes = security ? securityFields(security) : call.usesBearer && bearerSecurity;
    const own = { supportedInterfaces: this.#interfaces({ ...call, name }), ...schemes };
    return toCard({ ...description, name }, own);
  }

  #interfaces(subject: CardSubject): JsonObject[] {
    const { url } = subject;
    return versions.flatMap((protocolVersion) => {
      const grpc = this.#options.grpcInterface(subject, protocolVersion);
      return [
        { url, protocolBinding: bindings.jsonrpc, protocolVersion },
        { url, protocolBinding: bindings.rest, protocolVersion },
        { url: grpc?.url, protocolBinding: bindings.grpc, protocolVersion, tenant: grpc?.tenant },
      ].filter((offer) => offer.url);
    });
  }

  async #signed({ url }: Pick<Call, "url">, card: JsonObject): Promise<JsonObject> {
    return (await this.signer())?.sign(card, url && url + keysPath) ?? card;
  }
}

async function describe({ agent, caller, trace, signal }: CardCall, settings?: JsonObject) {
  const peer = { ...a2aPeer({}), settings };
  try {
    return await agent.port.describe(createContext({ caller, trace, signal, peer }));
  } catch (cause) {
    const error = ProtoError.from(cause, "backend_failed");
    throw error.with({ message: `The card of "${agent.name}" cannot be made: ${error.message}` });
  }
}
