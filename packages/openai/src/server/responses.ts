import type { HttpResponse, JsonObject } from "@proto/core";
import { objectsOf, stringOf } from "@proto/core/internal";
import { type Exchange, generate, ModelError, type WholeReply } from "@proto/models";
import { detailsOf, newId } from "@proto/models/internal";
import { itemsOf, readResponses, typeOf } from "../from-wire/responses-request.js";
import { ResponsesWriter } from "../to-wire/responses-reply.js";
import { responses } from "../wire.js";
import type { History } from "./history.js";
import type { Owners } from "./owners.js";

export async function serveResponses(
  exchange: Exchange,
  history: History,
  owners: Owners,
): Promise<HttpResponse> {
  const { caller, http, serving } = exchange;
  const given = await exchange.body();
  const records = serving.tasks.records("openai/responses", caller.id);
  const id = newId("resp_");
  const isKept = given.store !== false;
  const previous = stringOf(given.previous_response_id) || undefined;
  const alone = { ...given, previous_response_id: undefined };
  const after = async (earlierId: string): Promise<JsonObject> => {
    const earlier = await history.read(records, caller, earlierId);
    if (!earlier) throw unknownResponse();
    return { ...alone, input: [...earlier, ...itemsOf(given)] };
  };
  const { name, model, isAgent } = exchange.find(given.model, {
    own: isKept ? id : undefined,
    previous: previous
      ? { id: previous, whole: async () => readResponses(await after(previous)).request }
      : undefined,
  });
  const isRelayed = model.speaks?.(responses);

  let body = given;
  // An agent has the earlier turns already, and so has a backend that gave the id itself.
  if (previous && (await history.has(records, caller, previous)))
    body = isAgent ? alone : await after(previous);
  else if (previous && !(isRelayed && (await owners.isOwn(exchange, previous))))
    throw unknownResponse();
  if (isRelayed) await checkReferences(exchange, body, owners);

  const { request, losses, toolbox } = readResponses(body);
  request.original = {
    format: responses,
    body,
    headers: { "openai-beta": http.header("openai-beta") },
    required: losses.required,
  };
  const writer = new ResponsesWriter(name, given, (flat) => toolbox.declared(flat), id);
  const remember = (reply: WholeReply) => {
    const items = [...itemsOf(given), ...objectsOf(writer.whole(reply).output)];
    return history.write(isAgent ? records : undefined, caller, id, { previous, items });
  };
  return generate(exchange, {
    name,
    model,
    request,
    losses,
    writer,
    onReply: isKept ? remember : undefined,
    onRelay: isKept ? (relayed) => owners.record(exchange, relayed) : undefined,
    // Codex shortens its history only if it reads of the overflow there.
    failsInStream: (error) =>
      detailsOf(error).kind === "context" && /^codex/i.test(http.header("originator") ?? ""),
  });
}

async function checkReferences(exchange: Exchange, body: JsonObject, owners: Owners) {
  for (const [index, item] of itemsOf(body).entries()) {
    if (await mayUse(exchange, item, owners)) continue;
    const message = "That item is not known here, or no longer. Send the item itself.";
    throw new ModelError("not_found", message, { param: `input.${index}.id` });
  }
}

async function mayUse(exchange: Exchange, item: JsonObject, owners: Owners): Promise<boolean> {
  const type = typeOf(item);
  if (type === "item_reference") return owners.isOwn(exchange, `${item.id}`);
  // A backend fills in reasoning from its own store. Clients keep such items for longer than we do.
  const isFilledIn = type === "reasoning" && item.id && !item.encrypted_content;
  return !isFilledIn || !(await owners.isAnothers(exchange, `${item.id}`));
}

function unknownResponse(): ModelError {
  const message = "That response is not known here, or no longer. Send the whole history as input.";
  return new ModelError("not_found", message, { param: "previous_response_id" });
}
