import { onTestFinished } from "vitest";
import { codeBlocks, localize } from "../../../apps/cli/test/docs.js";
import { directory, serve } from "../../../apps/cli/test/processes.js";
import { key, startUpstream } from "../../models/test/upstreams/index.js";

/** The built `proto serve`, whose model `scripted` is a strict upstream of this kind. */
export async function serveModel(kind, rest = {}) {
  const upstream = await startUpstream(kind);
  const config = { store: "memory", models: { scripted: upstream.config }, ...rest };
  const { url, stop } = await serve(directory({ "proto.yaml": config }));
  onTestFinished(async () => {
    await stop("SIGINT");
    await upstream.close();
  });
  return { url, upstream };
}

export const recipeBlock = (language) =>
  codeBlocks("recipes.md", "A coding tool on another vendor's model", language)[0];

/** The built `proto serve` on the recipe's config, with a strict upstream in place of each vendor. */
export async function serveRecipe() {
  const [responses, messages] = await Promise.all(
    ["responses", "messages"].map((kind) => startUpstream(kind)),
  );
  const config = localize(recipeBlock("yaml"), {
    "https://api.openai.com/v1": responses.url,
    "https://api.anthropic.com": messages.url,
  });
  const env = {
    OPENAI_MODEL: "real",
    OPENAI_API_KEY: key,
    CLAUDE_MODEL: "real",
    ANTHROPIC_API_KEY: key,
    PROTO_API_KEY: "the-caller's-key",
  };
  const { url, stop } = await serve(directory({ "proto.yaml": config }), { env });
  onTestFinished(async () => {
    await stop("SIGINT");
    await Promise.all([responses.close(), messages.close()]);
  });
  return { url, apiKey: env.PROTO_API_KEY, responses, messages };
}
