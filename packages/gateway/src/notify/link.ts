import { os } from "@proto/wire/internal";
import type { Nudge } from "./nudge.js";

/** The console's page for a nudge. `base` is the gateway's own URL. */
export function linkTo(nudge: Nudge, base: string): string {
  const page = `${base.replace(/\/$/, "")}/console`;
  if (nudge.type === "budget")
    return `${page}#/usage?${new URLSearchParams({ caller: nudge.data.caller })}`;
  if (nudge.type !== "overflow") return `${page}#/tasks/${encodeURIComponent(nudge.data.taskId)}`;
  return `${page}#/${nudge.data.event === "question" ? "inbox" : "tasks"}`;
}

/** An origin that a browser can open, which one that stands for every address is not. */
export function originOf({ host, port }: { host: string; port: number }): string {
  const name = host === "0.0.0.0" || host === "::" ? ownAddress() : host;
  return `http://${name.includes(":") ? `[${name}]` : name}:${port}`;
}

function ownAddress(): string {
  const all = Object.values(os().networkInterfaces()).flat();
  return all.find((one) => one?.family === "IPv4" && !one.internal)?.address ?? "127.0.0.1";
}
