// Other gateways. Each is installed when a benchmark first needs it.
import { fromNpm } from "../../packages/testing/interop/install.ts";
import { startServer } from "./server.js";

function rival(label, name, version, file, args) {
  const { path, install } = fromNpm(name, version, `${name}/${file}`);
  return {
    name: `${label} ${version}`,
    isPeer: true,
    install,
    script: path,
    args,
    start: () => install().then(() => startServer(path, args)),
  };
}

export const supergateway = (command) =>
  rival("supergateway", "supergateway", "4.0.0", "dist/index.js", (port) => [
    "--stdio",
    command.map((word) => `"${word}"`).join(" "),
    "--port",
    port,
    "--outputTransport",
    "streamableHttp",
    "--stateful",
    "--logLevel",
    "none",
  ]);

export const mcpProxy = (command) =>
  rival("mcp-proxy", "mcp-proxy", "6.7.19", "dist/bin/mcp-proxy.mjs", (port) => [
    "--host",
    "127.0.0.1",
    "--port",
    port,
    "--server",
    "stream",
    "--",
    ...command,
  ]);

export const portkey = () =>
  rival("Portkey", "@portkey-ai/gateway", "1.15.2", "build/start-server.js", (port) => [
    `--port=${port}`,
    "--headless",
  ]);
