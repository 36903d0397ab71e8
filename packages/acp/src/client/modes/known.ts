// ACP does not say which modes and options skip permission requests. So only those that are known
// not to are allowed, and words are used only to rule more out.

import type { ConfigOption } from "../../wire.js";

export type Named = { id: string; name?: string; description?: string };

/** GitHub Copilot names its modes by URL. */
const copilot = "https://agentclientprotocol.com/protocol/session-modes#";
/** In these an agent may act once it has asked. The best first. */
const working = ["default", `${copilot}agent`, "ask", "read-only", "read_only", "readonly"];
const asking = [...working, "plan", `${copilot}plan`, "architect", "chat"];

const modelCategories = ["model", "model_config", "thought_level"];
/** For agents that give their options no category. */
const modelOptions = /^(model|(reasoning[_-]?)?effort|thinking|fast|thought[_-]?level)$/i;

const skipping =
  /bypass|yolo|auto|accept|approve|full.?access|danger|skip|unrestricted|unsafe|trust|never|allow.?all|(don'?t|no).?(ask|prompt|confirm|permission)/i;
const describedAsSkipping =
  /bypass|auto(matically)?.?(approve|accept)|(skip|without|no|never|don'?t)\b.{0,20}\b(ask|prompt|permission|approval|confirm)/i;

export function isAsking(mode: Named): boolean {
  return asking.includes(mode.id.toLowerCase()) && !saysItSkips(mode);
}

export function saysItSkips({ id, name, description = "" }: Named): boolean {
  return skipping.test(`${id} ${name ?? ""}`) || describedAsSkipping.test(description);
}

/** The best of these modes in which the agent asks, and can then act. */
export function workingMode(modes: Named[]): Named | undefined {
  const known = modes.filter(isAsking);
  return working.flatMap((best) => known.filter(({ id }) => id.toLowerCase() === best))[0];
}

export function isAboutModel({ id, category }: ConfigOption): boolean {
  return category ? modelCategories.includes(category) : modelOptions.test(id);
}
