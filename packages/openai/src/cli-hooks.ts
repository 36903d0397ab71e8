import { type CliHooks, ProtoError, type UrlTarget } from "@proto/core";
import { objectsOf, stringOf } from "@proto/core/internal";
import { readObject } from "@proto/models/internal";

const baseUrl = /^https?:.*\/v1(?=\/?$|\/(?:chat\/completions|responses|messages|models)\/?$)/;

/** A model API is known by the models that it lists. */
export const cli: CliHooks = {
  async probe(target) {
    const { name, headers } = target;
    const url = baseUrl.exec(target.url)?.[0];
    if (!url) return undefined;
    const models = await listModels(target, url);
    if (name && models.includes(name))
      return { kind: "model", settings: { url, headers, model: name } };
    const advice = `Call a model as ${url}#NAME, or, if it needs a key, name it under "models" in a config.`;
    if (models.length === 0)
      throw new ProtoError("unavailable", `It looks like a model API. ${advice}`);
    const some = models.slice(0, 20).join(", ");
    throw new ProtoError("invalid_config", `That is a model API, with ${some}. ${advice}`);
  },

  async relay(target) {
    const { name = "", headers } = target;
    const url = `${target.url}/v1`;
    if (!(await listModels(target, url)).includes(name)) return undefined;
    return { kind: "model", settings: { url, headers, model: name } };
  },

  examples: { model: [`gpt: { protocol: openai, model: gpt-4.1, apiKey: "\${OPENAI_API_KEY}" }`] },
};

async function listModels({ request }: UrlTarget, url: string): Promise<string[]> {
  const reply = await request(`${url}/models`).catch(() => "");
  return objectsOf(readObject(reply)?.data).flatMap(({ id }) => stringOf(id) ?? []);
}
