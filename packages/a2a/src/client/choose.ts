import { ProtoError } from "@proto/core";
import type { A2aConfig } from "../config.js";
import { bindings, type Card, readVersion, type Version, versions } from "../wire.js";
import { endpointAddresses, type GrpcTarget, grpcTarget } from "./addresses.js";
import { Endpoint } from "./endpoint.js";
import type { FetchedCard } from "./fetch-card.js";
import { jsonRpcTransport } from "./jsonrpc.js";
import { type Http, Remote, type Transport } from "./remote.js";
import { restTransport } from "./rest.js";

/** What the entry point for gRPC adds to a connection. */
export type DialGrpc = (target: GrpcTarget, version: Version) => Promise<Transport>;

type Offer = Card["supportedInterfaces"][number];

/** Picks the card's first interface that we and the config can use, of 1.0 if there is one. */
export async function chooseRemote(
  { card, url }: FetchedCard,
  config: A2aConfig,
  http: Http,
  dialGrpc: DialGrpc | undefined,
): Promise<Remote> {
  const { name } = http;
  const wanted = config.binding ? [bindings[config.binding]] : Object.values(bindings);
  const bindingOf = (offer: Offer) => offer.protocolBinding?.toUpperCase();

  const open = async (offer: Offer, version: Version): Promise<Transport> => {
    if (bindingOf(offer) === bindings.grpc) {
      if (dialGrpc) return dialGrpc(grpcTarget(config, offer.url), version);
      const message = `"${name}" is reached by gRPC, which takes the entry point "@proto/a2a/grpc".`;
      throw new ProtoError("unsupported", message);
    }
    const named = URL.canParse(offer.url, url.href) ? new URL(offer.url, url) : undefined;
    if (!named || !/^https?:$/.test(named.protocol))
      throw new ProtoError("backend_failed", `The card of "${name}" names no HTTP address.`);
    const endpoint = new Endpoint(http, endpointAddresses(config, url, named));
    const transport = bindingOf(offer) === bindings.rest ? restTransport : jsonRpcTransport;
    return transport(http, endpoint, version);
  };

  let failure: unknown;
  for (const version of config.version ? [config.version] : versions) {
    for (const offer of card.supportedInterfaces) {
      const isWanted = wanted.some((binding) => binding === bindingOf(offer));
      if (!isWanted || readVersion(offer.protocolVersion) !== version) continue;
      try {
        return new Remote(await open(offer, version), { name, card, tenant: offer.tenant });
      } catch (error) {
        failure ??= error;
      }
    }
  }
  const offers = card.supportedInterfaces.map((one) => `${bindingOf(one)} ${one.protocolVersion}`);
  const needed = `${wanted.join(" or ")} in A2A ${config.version ?? versions.join(" or ")}`;
  const message = `"${name}" must offer ${needed}, but its card has ${offers.join(", ")}.`;
  throw failure ?? new ProtoError("unsupported", message);
}
