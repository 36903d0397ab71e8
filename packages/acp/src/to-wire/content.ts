import {
  type Context,
  type FilePart,
  isJsonObject,
  type JsonObject,
  type Part,
  renderPart,
} from "@proto/core";
import { objectOf } from "@proto/core/internal";
import { notePart } from "../extension.js";
import { formOf, toAddress } from "../file-form.js";
import { kept } from "../native.js";
import { everyContent, type PromptCapabilities } from "../wire.js";

type Warn = Context["warn"];

/** A part as a content block of a type that the receiver `accepts`. A client accepts them all. */
export function toBlock(
  part: Part,
  warn: Warn,
  accepts: PromptCapabilities = everyContent,
): JsonObject {
  if (part.type === "text") return { ...kept(part), type: "text", text: part.text };
  if (part.type === "data" && kept(part).$form === "block" && isJsonObject(part.data))
    return part.data;
  if (accepts.extension && (part.type === "data" || part.type === "file"))
    return notePart(
      toBlock(part, () => {}),
      part,
    );
  if (part.type === "file") return toFileBlock(part, warn, accepts);
  warn({ feature: part.type, message: `ACP has no ${part.type} part, so one was sent as text.` });
  return { type: "text", text: renderPart(part) };
}

function toFileBlock(part: FilePart, warn: Warn, accepts: PromptCapabilities): JsonObject {
  const { $form, resource, ...rest } = kept(part);
  const { bytes, mediaType: mimeType, name, uri } = part;
  const wanted = typeof $form === "string" ? $form : formOf(part);
  const form = acceptedForm(wanted, part, accepts);
  const report = (what: string) =>
    warn({ feature: "file", message: `${renderPart(part)} ${what}.` });

  if (form === "placeholder") {
    report("cannot be sent to this peer, so it was only named");
    return { type: "text", text: renderPart(part) };
  }
  const text = () => Buffer.from(bytes ?? "", "base64").toString();
  if (form === "inline") {
    report("was sent as text, because the agent takes no embedded files");
    return { type: "text", text: `${renderPart(part)}\n${text()}` };
  }
  if (form !== wanted) report(`was sent as a ${form}, because the agent does not take its type`);
  if (form === "link") return { ...rest, type: "resource_link", uri, name: name ?? uri, mimeType };
  if (form === "audio") {
    if (name ?? uri) report("was sent without its name and address, which audio has no place for");
    return { ...rest, type: "audio", data: bytes, mimeType };
  }
  if (name && uri && !uri.endsWith(name)) report("was sent with its address but not its name");
  const address = toAddress(part);
  if (form === "image")
    return { ...rest, type: "image", data: bytes, mimeType, uri: (uri ?? name) && address };
  const body = form === "text" ? { text: text() } : { blob: bytes };
  return {
    ...rest,
    type: "resource",
    resource: { ...objectOf(resource), uri: address, mimeType, ...body },
  };
}

/** The form that is wanted, or else the first that keeps the content, or else the address. */
function acceptedForm(wanted: string, { uri }: FilePart, accepts: PromptCapabilities): string {
  const isMedia = wanted === "image" || wanted === "audio";
  if (isMedia && accepts[wanted]) return wanted;
  if (wanted !== "link" && accepts.embeddedContext) return isMedia ? "blob" : wanted;
  if (wanted === "text") return "inline";
  return uri === undefined ? "placeholder" : "link";
}
