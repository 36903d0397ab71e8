import { existsSync } from "node:fs";
import { createRegistry } from "@proto/all";
import { type Logger, ProtoError, type Registry } from "@proto/core";
import {
  createGateway,
  type Gateway,
  type GatewayConfig,
  type GatewayOptions,
} from "@proto/gateway";
import { beforeExit } from "./lifetime.js";
import type { LogOptions } from "./log.js";
import { watchConfig } from "./reload.js";

/** Where a command finds its backends: in a config, or behind a gateway that is running. */
export interface SourceOptions {
  config?: string;
  url?: string;
  verbose?: boolean;
}

export function defaultConfigFile(): string | undefined {
  return ["proto.yaml", "proto.yml", "proto.json"].find((file) => existsSync(file));
}

export function configFile(given: string | undefined): string {
  const file = given ?? defaultConfigFile();
  if (file === undefined) {
    throw new ProtoError(
      "invalid_config",
      `There is no proto.yaml in ${process.cwd()}. Name a config file, or write one with "proto init".`,
    );
  }
  return file;
}

/** A gateway that is closed, with all its children, when the process exits. */
export async function openGateway(
  config: string | GatewayConfig,
  logger: Logger,
  settings: Pick<GatewayOptions, "recover" | "inMemory"> & { registry?: Registry } = {},
): Promise<Gateway> {
  const { registry = createRegistry() } = settings;
  beforeExit(() => registry.stop());
  const gateway = await createGateway({
    console: () => import("@proto/console"),
    config,
    logger,
    ...settings,
    registry,
  });
  beforeExit(gateway.close);
  return gateway;
}

/** A gateway that keeps running: it logs as `options` say, and follows the edits of its config file. */
export async function openService(config: string | GatewayConfig, options: LogOptions) {
  const logger = (await import("./log.js")).createLogger(options);
  const follow = typeof config === "string" ? await watchConfig(config) : undefined;
  const gateway = await openGateway(config, logger);
  if (follow) beforeExit(follow(gateway, logger));
  return { gateway, logger };
}

/** What `--url` names, without a slash at its end. */
export function gatewayUrl({ url = "", config }: SourceOptions): string {
  if (config !== undefined)
    throw new ProtoError("invalid_config", "Give --url or --config, not both.");
  if (!isHttpUrl(url))
    throw new ProtoError(
      "invalid_config",
      `Expected an http or https URL after --url, not "${url}".`,
    );
  return url.replace(/\/+$/, "");
}

export function isHttpUrl(text: string): boolean {
  return /^https?:\/\//i.test(text) && URL.canParse(text);
}
