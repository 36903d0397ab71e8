import { Console } from "node:console";
import { ProtoError } from "@proto/core";
import type { Probe } from "@proto/gateway";
import { durationField, durationMs } from "@proto/wire";
import { configFile, openGateway } from "../open.js";
import { jsonLine, oneLine, quietLogger, table, terminalLogger } from "../terminal.js";

interface Options {
  config?: string;
  timeout: string;
  probe: boolean;
  json?: boolean;
  verbose?: boolean;
}

/** Exits with 1 if a probe failed, and 2 for a mistake in the config. */
export async function check(config: string | undefined, options: Options): Promise<void> {
  // stdout carries the report, and a module that the config loads may print.
  globalThis.console = new Console(process.stderr);
  // Until it is done, so that Ctrl-C does not read as success.
  process.exitCode = 130;
  const quiet = quietLogger();
  try {
    const limitMs = durationMs(durationField.safeParse(options.timeout).data ?? "");
    if (!(limitMs > 0))
      throw new ProtoError(
        "invalid_config",
        `Expected a time such as 30s after --timeout, not "${options.timeout}".`,
      );
    const file = configFile(config ?? options.config);
    const loud = terminalLogger(options.verbose ? "debug" : "warn");
    const logger = { ...(options.verbose ? loud : quiet) };
    // The config's own warnings matter here. Those of a probe that fails are in the report.
    if (!options.verbose)
      logger.warn = (fields, text) => void (fields.backend || loud.warn(fields, text));
    const gateway = await openGateway(file, logger, { recover: false, inMemory: true });
    // It refuses a public address that has no guard.
    gateway.address();
    const backends = options.probe ? await gateway.probe({ timeoutMs: limitMs }) : [];
    const ok = backends.every(({ result }) => result !== "failed");
    process.stdout.write(options.json ? jsonLine({ ok, backends }) : report(file, backends));
    if (gateway.status().length === 0) loud.warn({}, `${file} names no agents, tools or models.`);
    if (!ok) quiet.showTail();
    process.exitCode = ok ? 0 : 1;
  } catch (error) {
    if (options.json)
      process.stdout.write(jsonLine({ ok: false, error: ProtoError.from(error).message }));
    throw error;
  }
}

function report(file: string, probes: Probe[]): string {
  const rows = probes.map(({ name, kind, protocol, result, ms, detail }) => [
    name,
    kind,
    protocol,
    result,
    `${ms} ms`,
    oneLine(detail, result === "failed" ? 500 : 72),
  ]);
  const heads = ["NAME", "KIND", "PROTOCOL", "RESULT", "TIME", "DETAIL"];
  return `${file} is valid.\n${rows.length > 0 ? `\n${table([heads, ...rows])}\n` : ""}`;
}
