import {
  abortable,
  type Backends,
  type Context,
  hasCode,
  type Part,
  ProtoError,
  type Resource,
  type ResourceTemplate,
  type ToolsetBackend,
} from "@proto/core";
import { weigh } from "@proto/core/internal";
import type { ReadResult } from "../../from-wire.js";
import { ListCache } from "../../list-cache.js";
import { attempt, listedMs, listKey } from "./listing.js";

const scheme = "proto://";
/** How long a result waits to learn whether another toolset has the URIs of its links. */
const relinkMs = 1000;

/** The addresses that a backend lists. */
interface Addresses {
  resources: Resource[];
  templates: ResourceTemplate[];
  uris: Set<string>;
  /** It is down or slow, so it is not tried for what nobody lists. */
  isDown: boolean;
}

type Listed = { backend: ToolsetBackend; addresses: Addresses };

/**
 * The resources of all toolsets as one set. A URI is left as it is, since tools and people use it
 * too. Only where two toolsets have the same one does the later toolset's become `proto://NAME/URI`.
 */
export class MergedResources {
  protected readonly backends: Backends;
  readonly #cache = new ListCache<Addresses>(listedMs.kept, ({ resources, templates }) =>
    weigh([resources, templates]),
  );

  constructor(backends: Backends) {
    this.backends = backends;
  }

  async listResources(context: Context): Promise<Resource[]> {
    const all = await Promise.all(this.#listAll(context, true));
    return all.flatMap(({ backend, addresses }) =>
      addresses.resources.map((one) => ({ ...one, uri: expose(all, backend.name, one.uri) })),
    );
  }

  async listResourceTemplates(context: Context): Promise<ResourceTemplate[]> {
    const all = await Promise.all(this.#listAll(context, true));
    return all.flatMap(({ backend, addresses }) =>
      addresses.templates.map((one) => ({
        ...one,
        uriTemplate: expose(all, backend.name, one.uriTemplate),
      })),
    );
  }

  async readResource(request: { uri: string }, context: Context): Promise<ReadResult> {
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
    const all = sole ? [] : await untilOwned(this.#listAll(context, false), [uri]);
    const owner = sole ?? ownerOf(all, uri);
    const others = all.flatMap(({ backend, addresses }) => (addresses.isDown ? [] : backend));
    // Servers have many ways to say that they lack a resource, so a failure is only a hint.
    const down = all.find(({ addresses }) => addresses.isDown)?.backend;
    let hint = down ? ` "${down.name}" is not answering.` : "";
    for (const backend of owner ? [owner] : others) {
      const result = await work(backend, uri.slice(prefix.length), prefix).catch((error) => {
        if (owner) throw error;
        context.signal.throwIfAborted();
        if (hasCode(error, "not_found", "unsupported")) return;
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
    const lists = this.#toolsets(context).length > 1 ? this.#listAll(context, false) : [];
    const limit = AbortSignal.timeout(relinkMs);
    const all = await abortable(untilOwned(lists, uris), limit).catch(() => undefined);
    const own = all?.find((one) => one.backend.name === backend)?.addresses.uris;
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
    this.#cache.clear();
  }

  #toolsets({ caller }: Context): ToolsetBackend[] {
    return this.backends
      .list(caller)
      .flatMap((backend) =>
        backend.kind === "toolset" && backend.port.readResource ? backend : [],
      );
  }

  #listAll(context: Context, mustAsk: boolean): Promise<Listed>[] {
    const list = async (backend: ToolsetBackend): Promise<Listed> => {
      const { name, port } = backend;
      const key = listKey(name, context);
      const known = this.#cache.get(key);
      const fresh = mustAsk ? undefined : this.#cache.fresh(key, listedMs.fresh);
      if (fresh && !fresh.isDown) return { backend, addresses: fresh };
      let isDown = true;
      const listed = await attempt(name, "was left out of the resources", context, (limited) =>
        Promise.all([
          port.listResources?.(limited) ?? [],
          port.listResourceTemplates?.(limited) ?? [],
        ]).catch((error) => {
          isDown = hasCode(error, "timeout", "unavailable");
          throw error;
        }),
      );
      const [resources = [], templates = []] = listed ?? [];
      // One that is down keeps its addresses, so that the URIs of the others do not change meanwhile.
      const uris = (listed ? undefined : known?.uris) ?? new Set(resources.map(({ uri }) => uri));
      const addresses = {
        resources,
        templates: listed ? templates : (known?.templates ?? []),
        uris,
        isDown: isDown && !listed,
      };
      this.#cache.set(key, context.caller.id, addresses);
      return { backend, addresses };
    };
    const lists = this.#toolsets(context).map(list);
    // Not all of them are waited for.
    for (const one of lists) one.catch(() => {});
    return lists;
  }
}

/** The lists in order, as far as it takes to find the first that has each of `uris`. */
async function untilOwned(lists: Promise<Listed>[], uris: string[]): Promise<Listed[]> {
  const all: Listed[] = [];
  for (const list of lists) {
    all.push(await list);
    if (uris.every((uri) => ownerOf(all, uri))) break;
  }
  return all;
}

function expose(all: Listed[], backend: string, uri: string): string {
  const owner = ownerOf(all, uri)?.name ?? backend;
  return owner === backend && !uri.startsWith(scheme) ? uri : prefixOf(backend) + uri;
}

function ownerOf(all: Listed[], uri: string): ToolsetBackend | undefined {
  const has = ({ addresses }: Listed) =>
    addresses.uris.has(uri) ||
    addresses.templates.some(({ uriTemplate }) => fits(uri, uriTemplate));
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
