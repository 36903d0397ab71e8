import { type Sample, stringifyJson } from "@proto/core";
import { objectOf, objectsOf } from "@proto/core/internal";
import { chatPath, multimodalPath, protocol, textPath } from "../wire.js";

/** Where a request goes that was sent to `/auto/NAME`. Only generation names a model in its body. */
export function auto(name: string, { json, path = "" }: Sample): { path: string; body?: string } {
  const body = objectOf(json);
  const segment = encodeURIComponent(name);
  if (!body.input) return { path: `/${protocol}${chatPath}${segment}` };
  if (!body.model) return { path: `/${protocol}/api/v1/apps/${segment}/completion` };
  const hasParts = objectsOf(objectOf(body.input).messages).some(({ content }) =>
    Array.isArray(content),
  );
  const given = [textPath, multimodalPath].find((one) => path.endsWith(one));
  return {
    path: `/${protocol}/api/v1${given ?? (hasParts ? multimodalPath : textPath)}`,
    body: stringifyJson({ ...body, model: name }),
  };
}
