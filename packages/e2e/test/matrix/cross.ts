import { features } from "./probes.js";

const sections = { agent: "agents", toolset: "tools", model: "models" };

/** A gateway's backends: `far`, and for a model the agent that is made of it. */
export function configOf({ kind }, { beside = {}, ...settings }) {
  const config = { agents: {}, models: { ...beside.models }, tools: {} };
  // A model may be the one to answer, so otherwise a permission would wait for an operator.
  config[sections[kind]].far = kind === "agent" ? { ...settings, approvals: "caller" } : settings;
  if (kind === "model") config.agents.helper = { model: "far" };
  if (beside.question) config.agents.asker = beside.question;
  return config;
}

/** Runs every probe from one caller to one backend. Gives the cells, by their features' keys. */
export async function cross(caller, gateway, backend, config) {
  const { kind } = backend;
  const isModelApi = !caller.reaches.includes("toolset");
  const connect = (name) => caller.connect(gateway, { name, kind });
  const usual = await connect(kind === "model" && !isModelApi ? "helper" : "far");
  const asker = config.agents.asker && (await connect("asker"));
  const cells = {};
  for (const { key, from, probe } of features) {
    // Any caller can write a tool's arguments, as JSON text if it has nothing else.
    const has = (end) =>
      !end.lacks.includes(key) || (key === "dataIn" && kind === "toolset" && !isModelApi);
    if (!has(from === "caller" ? caller : backend)) continue;
    const turn = (key === "question" && asker ? asker : usual).begin();
    // Those that plain text raises too are about the request's settings.
    const cell = await observe(probe, turn, { gateway, backend, usual: cells.text?.warnings });
    const isExpressible = has(caller) && has(backend) && caller.reaches.includes(kind);
    cells[key] = { ...cell, isExpressible };
  }
  await Promise.all([usual.close?.(), asker?.close?.()]);
  return cells;
}

/** A probe's verdict, with the `warnings` that are not `usual`, and those `shown` to the caller. */
async function observe(probe, turn, { gateway, backend, usual = [] }) {
  const warnings = new Set();
  const warned = Promise.withResolvers();
  const replies = [];
  gateway.log.onWarning = (message) =>
    usual.includes(message) || warned.resolve(warnings.add(message));
  async function talk(sent) {
    // The model SDKs put the status and the whole body in their own message.
    const reply = await turn(sent).catch(({ error: body, message }) => ({
      error: (body?.error ?? body)?.message ?? message,
    }));
    replies.push(reply);
    for (const one of reply.warnings ?? []) gateway.log.onWarning(one);
    return reply;
  }
  const cell = await probe(talk, backend, warned.promise);
  return { ...cell, warnings: [...warnings], shown: replies[0].warnings };
}

/** What is wrong with a cell, if anything is. */
export function faultOf({ verdict, how, warnings, shown, isExpressible }) {
  if (verdict === "broken") return how;
  if (isExpressible && verdict !== "carried")
    return `Both ends have it, but it is ${verdict}: ${how}`;
  if (!isExpressible && verdict === "carried") return "It is carried, so neither end lacks it.";
  if (verdict !== "degraded") return undefined;
  if (warnings.length === 0) return `${how} There is no warning.`;
  const hidden = shown && warnings.find((one) => !shown.includes(one));
  return hidden && `The caller is not shown the warning: ${hidden}`;
}
