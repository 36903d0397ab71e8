import {
  abortable,
  type Backends,
  type Context,
  type Part,
  ProtoError,
  type Resource,
  type ResourceTemplate,
  type ToolsetBackend,
  weigh,
} from "@proto/core";
import { hasCode } from "../../errors.js";
import type { ReadResult } from "../../from-wire.js";
import { attempt } from "./attempt.js";
import { Recent } from "./list-cache.js";

const scheme = "proto://";
/** How long a result waits to learn whether another toolset has the URIs of its links. */
const linkPatienceMs = 1000;

/** The addresses that a backend lists. */
interface Claims {
  resources: Resource[];
  templates: ResourceTemplate[];
  uris: Set<string>;
  /** It is down or slow, so it is not tried for what nobody lists. */
  isSilent: boolean;
}

type Claimant = { backend: ToolsetBackend; claims: Claims };

/**
 * The resources of all toolsets as one set. A URI is left as it is, since tools and people use it
 * too. Only where two toolsets have the same one does the later toolset's become `proto://NAME/URI`.
 */
export class MergedResources {
  readonly #backends: Backends;
  readonly #recent = new Recent<Claims>(({ resources, templates }) =>
    weigh([resources, templates]),
  );

  constructor(backends: Backends) {
    this.#backends = backends;
  }

  async list(context: Context): Promise<Resource[]> {
    const all = await Promise.all(this.#claimants(context, true));
    return all.flatMap(({ backend, claims }) =>
      claims.resources.map((one) => ({ ...one, uri: expose(all, backend.name, one.uri) })),
    );
  }

  async listTemplates(context: Context): Promise<ResourceTemplate[]> {
    const all = await Promise.all(this.#claimants(context, true));
    return all.flatMap(({ backend, claims }) =>
      claims.templates.map((one) => ({
        ...one,
        uriTemplate: expose(all, backend.name, one.uriTemplate),
      })),
    );
  }

  async read(request: { uri: string }, context: Context): Promise<ReadResult> {
    return this.at(request.uri, context, async ({ port }, uri, prefix) => {
      const result = await port.readResource?.({ ...request, uri }, context);
      return (
        result && {
          ...result,
          contents: result.contents.map((one) => ({ ...one, uri: prefix + one.uri })),
        }
      );
    });
  }

  /**
   * Does `work` at the toolset that has `uri`, given the URI there and what was in front of it. One
   * that nobody lists is tried on each in turn.
   */
  async at<T>(
    uri: string,
    context: Context,
    work: (backend: ToolsetBackend, uri: string, prefix: string) => Promise<T | undefined>,
  ): Promise<T> {
    const toolsets = this.#toolsets(context);
    const named = toolsets.find(({ name }) => uri.startsWith(prefixOf(name)));
    const prefix = named ? prefixOf(named.name) : "";
    const sole = named ?? (toolsets.length === 1 ? toolsets[0] : undefined);
    const all = sole ? [] : await untilOwned(this.#claimants(context, false), [uri]);
    const owner = sole ?? ownerOf(all, uri);
    const others = all.flatMap(({ backend, claims }) => (claims.isSilent ? [] : backend));
    // Servers have many ways to say that they lack a resource, so a failure is only a hint.
    const silent = all.find(({ claims }) => claims.isSilent)?.backend;
    let hint = silent ? ` "${silent.name}" is not answering.` : "";
    for (const backend of owner ? [owner] : others) {
      const result = await work(backend, uri.slice(prefix.length), prefix).catch((error) => {
        if (owner) throw error;
        context.signal.throwIfAborted();
        if (hasCode(error, "not_found") || hasCode(error, "unsupported")) return;
        hint ||= ` "${backend.name}" failed: ${ProtoError.from(error).message}`;
      });
      if (result !== undefined) return result;
    }
    throw new ProtoError("not_found", `There is no resource "${uri}".${hint}`);
  }

  /** A toolset's parts, with links that lead back to that toolset. */
  async relink(backend: string, parts: Part[], context: Context): Promise<Part[]> {
    const isLink = (part: Part) => part.type === "file" && part.uri && !/^https?:/.test(part.uri);
    if (!parts.some(isLink)) return parts;
    const uris = parts.flatMap((part) => (part.type === "file" && isLink(part) && part.uri) || []);
    const claimants = this.#toolsets(context).length > 1 ? this.#claimants(context, false) : [];
    const patience = AbortSignal.timeout(linkPatienceMs);
    const all = await abortable(untilOwned(claimants, uris), patience).catch(() => undefined);
    const own = all?.find((one) => one.backend.name === backend)?.claims.uris;
    return parts.map((part) => {
      if (part.type !== "file" || !part.uri || !isLink(part)) return part;
      // This form leads back whatever the others turn out to have.
      if (!all) return { ...part, uri: prefixOf(backend) + part.uri };
      // What a call has just made is in no list that we hold.
      if (!ownerOf(all, part.uri)) own?.add(part.uri);
      return { ...part, uri: expose(all, backend, part.uri) };
    });
  }

  forget(): void {
    this.#recent.clear();
  }

  #toolsets({ caller }: Context): ToolsetBackend[] {
    return this.#backends
      .list(caller)
      .flatMap((backend) =>
        backend.kind === "toolset" && backend.port.readResource ? backend : [],
      );
  }

  #claimants(context: Context, mustAsk: boolean): Promise<Claimant>[] {
    const claimant = async (backend: ToolsetBackend): Promise<Claimant> => {
      const { name, port } = backend;
      const known = this.#recent.get(name, context.caller);
      if (known?.isFresh && !known.value.isSilent && !mustAsk) {
        return { backend, claims: known.value };
      }
      let isSilent = true;
      const listed = await attempt(name, "was left out of the resources", context, (patient) =>
        Promise.all([
          port.listResources?.(patient) ?? [],
          port.listResourceTemplates?.(patient) ?? [],
        ]).catch((error) => {
          isSilent = hasCode(error, "timeout") || hasCode(error, "unavailable");
          throw error;
        }),
      );
      const [resources = [], templates = []] = listed ?? [];
      // One that is down keeps its claims, so that the URIs of the others do not change meanwhile.
      const uris =
        (listed ? undefined : known?.value.uris) ?? new Set(resources.map(({ uri }) => uri));
      const claims = {
        resources,
        templates: listed ? templates : (known?.value.templates ?? []),
        uris,
        isSilent: isSilent && !listed,
      };
      return { backend, claims: this.#recent.set(name, context.caller, claims) };
    };
    const claimants = this.#toolsets(context).map(claimant);
    // Not all of them are waited for.
    for (const one of claimants) one.catch(() => {});
    return claimants;
  }
}

/** The claimants in order, as far as it takes to find the first that has each of `uris`. */
async function untilOwned(claimants: Promise<Claimant>[], uris: string[]): Promise<Claimant[]> {
  const all: Claimant[] = [];
  for (const claimant of claimants) {
    all.push(await claimant);
    if (uris.every((uri) => ownerOf(all, uri))) break;
  }
  return all;
}

function expose(all: Claimant[], backend: string, uri: string): string {
  const owner = ownerOf(all, uri)?.name ?? backend;
  return owner === backend && !uri.startsWith(scheme) ? uri : prefixOf(backend) + uri;
}

function ownerOf(all: Claimant[], uri: string): ToolsetBackend | undefined {
  const has = ({ claims }: Claimant) =>
    claims.uris.has(uri) || claims.templates.some(({ uriTemplate }) => fits(uri, uriTemplate));
  return all.find(has)?.backend;
}

/** Whether the template's literal pieces are in `uri`, in order and at its two ends. */
function fits(uri: string, template: string): boolean {
  const [first = "", ...pieces] = template.split(/\{[^{}]*\}/);
  const last = pieces.pop();
  if (last === undefined || !uri.startsWith(first)) return uri === template;
  let position = first.length;
  for (const piece of pieces) {
    const found = uri.indexOf(piece, position);
    if (found === -1) return false;
    position = found + piece.length;
  }
  return uri.endsWith(last) && uri.length - last.length >= position;
}

function prefixOf(backend: string): string {
  return `${scheme}${encodeURIComponent(backend)}/`;
}
