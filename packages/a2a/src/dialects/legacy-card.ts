import type { Json, JsonObject } from "@proto/core";
import { objectOf, objectsOf, omit } from "@proto/core/internal";

/** The field that wraps each `type` of security scheme in 1.0. */
const wrappers: Record<string, string> = {
  apiKey: "apiKeySecurityScheme",
  http: "httpAuthSecurityScheme",
  oauth2: "oauth2SecurityScheme",
  openIdConnect: "openIdConnectSecurityScheme",
  mutualTLS: "mtlsSecurityScheme",
};

function mapValues(map: Json | undefined, change: (value: Json | undefined) => Json): JsonObject {
  const entries = Object.entries(objectOf(map));
  return Object.fromEntries(entries.map(([key, value]) => [key, change(value)]));
}

/** The card with the fields of 0.3 beside those of 1.0, so that a client of either can read it. */
export function withLegacyFields(card: JsonObject): JsonObject {
  const additionalInterfaces = objectsOf(card.supportedInterfaces)
    .filter(({ protocolVersion }) => protocolVersion === "0.3")
    .map(({ url, protocolBinding }) => ({ url, transport: protocolBinding }));
  const { securitySchemes, securityRequirements } = card;
  return {
    ...card,
    protocolVersion: "0.3.0",
    url: additionalInterfaces[0]?.url,
    preferredTransport: additionalInterfaces[0]?.transport,
    additionalInterfaces,
    supportsAuthenticatedExtendedCard: objectOf(card.capabilities).extendedAgentCard,
    securitySchemes: securitySchemes && mapValues(securitySchemes, inBothForms),
    security:
      securityRequirements &&
      objectsOf(securityRequirements).map(({ schemes }) =>
        mapValues(schemes, (scopes) => objectOf(scopes).list ?? []),
      ),
  };
}

function inBothForms(scheme: Json | undefined): JsonObject {
  const wrapped = objectOf(scheme);
  const [type, wrapper = ""] = Object.entries(wrappers).find(([, name]) => wrapped[name]) ?? [];
  const { location, ...rest } = objectOf(wrapped[wrapper]);
  return { ...wrapped, ...rest, type, in: location };
}

/** A card of either version, or of both, as 1.0 has it. */
export function readLegacyCard(card: JsonObject): JsonObject {
  const { url, preferredTransport, additionalInterfaces, ...others } = card;
  const { supportsAuthenticatedExtendedCard, skills, securitySchemes, ...rest } = others;
  const offered = [{ url, transport: preferredTransport }, ...objectsOf(additionalInterfaces)]
    .filter((one) => one.url)
    .map(({ url, transport }) => ({
      url,
      protocolBinding: transport || "JSONRPC",
      // The field was free text, and agents put their own version in it. Only 0.3 has this shape.
      protocolVersion: "0.3",
    }));
  const listed = objectsOf(card.supportedInterfaces);
  const capabilities = objectOf(card.capabilities);
  return {
    ...readSecurity(omit(rest, "protocolVersion")),
    supportedInterfaces: listed.length > 0 ? listed : offered,
    capabilities: {
      ...omit(capabilities, "stateTransitionHistory"),
      extendedAgentCard: capabilities.extendedAgentCard ?? supportsAuthenticatedExtendedCard,
    },
    securitySchemes: securitySchemes && mapValues(securitySchemes, readScheme),
    skills: Array.isArray(skills) ? skills.map((skill) => readSecurity(objectOf(skill))) : skills,
  };
}

function readScheme(scheme: Json | undefined): JsonObject {
  const { type, in: location, ...rest } = objectOf(scheme);
  const wrapper = Object.entries(wrappers).find(([name]) => name === type)?.[1];
  return wrapper ? { [wrapper]: rest[wrapper] ?? { ...rest, location } } : rest;
}

function readSecurity({ security, ...rest }: JsonObject): JsonObject {
  if (!security || rest.securityRequirements) return rest;
  const securityRequirements = objectsOf(security).map((one) =>
    one.schemes ? one : { schemes: mapValues(one, (list) => ({ list })) },
  );
  return { ...rest, securityRequirements };
}

/** A card of both versions as the proto of 0.3 has it. Its signatures do not hold for that form. */
export function toProtoCard(card: JsonObject): JsonObject {
  return {
    ...omit(card, "supportedInterfaces", "securityRequirements", "signatures"),
    capabilities: omit(objectOf(card.capabilities), "extendedAgentCard"),
    securitySchemes: card.securitySchemes && mapValues(card.securitySchemes, readScheme),
    security: card.securityRequirements,
  };
}
