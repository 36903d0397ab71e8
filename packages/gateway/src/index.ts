export type { LoadConsole } from "./api/page.js";
export type { Price } from "./config/price.js";
export type { Budget, GatewayConfig, Grant } from "./config/written.js";
export type {
  AgentConfig,
  AgentPolicy,
  BackendPolicy,
  CallPolicy,
  Declared,
  DeclaredProvider,
  ModelAgentConfig,
  ModelBackendConfig,
  ModuleAgentConfig,
  Quota,
  ToolsetConfig,
  ToolsetPolicy,
  Unchecked,
  Undeclared,
} from "./config/written-backend.js";
export type { ConfigStatus, Reloaded } from "./deployment.js";
export { createGateway } from "./gateway.js";
export type { Probe, ProbeOptions } from "./health/probes.js";
export type { BackendStatus } from "./status.js";
export type { Step } from "./telemetry/history.js";
export type { Gateway, GatewayOptions } from "./types.js";
