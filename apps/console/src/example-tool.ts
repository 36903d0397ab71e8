import type { ListedTool } from "./api.js";
import { exampleFor } from "./example.js";

// Many tools say nothing of their effects, and then their name is all there is to go by.
const reading = /^(get|list|read|search|find|show|look|lookup|describe|echo|ping|status|count)$/;
const harmful =
  /^(del|delete|remove|rm|drop|destroy|erase|wipe|purge|truncate|clear|reset|kill|terminate|shutdown|stop|restart|cancel|revoke|write|overwrite|edit|update|set|put|patch|replace|move|rename|exec|execute|run|shell|bash|deploy|merge|push|send|pay|charge|refund|transfer)$/;

/** Reading these does no harm, but printing them may. */
const secret = /^(env|environment|(secret|password|credential|token|key)s?)$/;

const wordsOf = (name: string) =>
  name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z]+/);

/** How safe a tool is to try, from 0 for the safest. One that may destroy something has no rank. */
function rankOf({ name, annotations, needsApproval }: ListedTool): number | undefined {
  const words = wordsOf(name);
  const drawbacks = (needsApproval ? 10 : 0) + (words.some((word) => secret.test(word)) ? 5 : 0);
  if (annotations?.destructiveHint && !annotations.readOnlyHint) return undefined;
  if (annotations?.readOnlyHint) return drawbacks;
  if (words.some((word) => harmful.test(word))) return undefined;
  // By MCP's defaults, a tool that says that it writes is destructive unless it says otherwise.
  if (annotations?.readOnlyHint === false)
    return annotations.destructiveHint === false ? drawbacks + 3 : undefined;
  return drawbacks + (words.some((word) => reading.test(word)) ? 1 : 2);
}

/** The tool that a snippet calls until the visitor picks another. */
export function safestTool(tools: ListedTool[]): ListedTool | undefined {
  const ranked = tools.flatMap((tool) => {
    const rank = rankOf(tool);
    if (rank === undefined) return [];
    // A made-up argument, such as a path, may pass the schema and still name nothing.
    const { required } = tool.inputSchema;
    return { tool, rank: rank + (Array.isArray(required) && required.length > 0 ? 0.5 : 0) };
  });
  return ranked.sort((a, b) => a.rank - b.rank).find(({ tool }) => exampleFor(tool.inputSchema))
    ?.tool;
}

/** What to know before running a call of this tool. */
export function cautionFor(tool: ListedTool): string {
  const effect =
    rankOf(tool) === undefined
      ? "This tool may change or delete things."
      : "This tool does not say that it only reads.";
  return [
    tool.annotations?.readOnlyHint ? "" : effect,
    tool.needsApproval ? "Each call waits for approval in the inbox." : "",
  ]
    .join(" ")
    .trim();
}
