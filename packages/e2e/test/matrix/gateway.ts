import { once } from "node:events";
import { createServer } from "node:http";
import { createRegistry } from "@proto/all";
import { createGateway } from "@proto/gateway";
import { WebSocketUpgradesOnly } from "@proto/wire";

const anyPort = "127.0.0.1:0";

const base = {
  store: "memory",
  adapters: { openclaw: true },
  serve: { ipc: { listen: anyPort }, openjiuwen: { listen: anyPort } },
};

/** A gateway on loopback, for every protocol. The losses that it logs go to `log.onWarning`. */
export async function startGateway(ports = {}) {
  const log = { onWarning(_message) {} };
  const logger = {
    info() {},
    error() {},
    warn: ({ feature, task, code }, message) =>
      (feature || (task && !code)) && log.onWarning(message),
    // A model API logs a warning that it has logged before at this level.
    debug: ({ feature }, message) => feature && log.onWarning(message),
  };
  const gateway = await createGateway({
    ...ports,
    registry: createRegistry(),
    config: base,
    logger,
  });
  const server = createServer({ IncomingMessage: WebSocketUpgradesOnly }, gateway.node);
  await once(server.on("upgrade", gateway.upgrade).listen(0, "127.0.0.1"), "listening");
  const listeners = await gateway.startListeners();
  return {
    log,
    url: `http://127.0.0.1:${server.address().port}`,
    addressOf: (protocol) =>
      listeners.find((one) => one.protocol === protocol).address.split("//")[1],
    useBackends: (config) => gateway.reload({ ...base, ...config }),
    async close() {
      await gateway.close();
      server.close().closeAllConnections();
    },
  };
}

/** The settings with which our own client of `protocol` reaches the backend `name` of a gateway. */
export function settingsFor(protocol, { url, addressOf }, name) {
  if (protocol === "agntcy") return { url: `${url}/agntcy`, agent: name };
  if (protocol === "i2i") return { url: `${url}/i2i`, to: name };
  return { address: addressOf(protocol), target: name };
}
