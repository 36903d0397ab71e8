import { resolve } from "node:path";
import { onAbort, ProtoError, type ServeOptions, type StreamService } from "@proto/core";
import { maxTimerMs } from "@proto/core/internal";
import { createHandlerWithOrigins } from "@proto/wire/internal";
import { advertisedScopes } from "./access/claims.js";
import { withResourceMetadata } from "./access/metadata.js";
import { Pages } from "./access/pages.js";
import { Revocation } from "./access/revocation.js";
import { withOperations } from "./api/operations.js";
import { warnOfUnusedPatterns } from "./approvals/check.js";
import { withAuto } from "./auto.js";
import { subjectPrefix } from "./config/auth.js";
import { loadConfig } from "./config/load.js";
import { addressSchema } from "./config/schema.js";
import { mistake } from "./config/source.js";
import { withoutSecrets } from "./config/without-secrets.js";
import { Probes } from "./health/probes.js";
import { Mounts } from "./mounts.js";
import { vouchedCaller } from "./nodes/requests.js";
import { createParts } from "./parts.js";
import { hasPending, watchPending } from "./pending.js";
import { Replies } from "./replies.js";
import { Sockets } from "./sockets.js";
import { statusOf } from "./status.js";
import type { Gateway, GatewayOptions } from "./types.js";

/** How long a gateway that has closed waits for callers to read the replies that are on their way. */
const finalRepliesMs = 1000;

/** Throws `invalid_config`, with one line that names the place, for a mistake in the config. */
export async function createGateway<
  Protocol extends string = never,
  Provider extends string = never,
>(options: GatewayOptions<Protocol, Provider>): Promise<Gateway> {
  const { registry, basePath } = options;
  const parts = await createParts(options);
  const { deployment, logger, telemetry, calls, access, fleet, catalog, tasks, settings } = parts;
  const { config, source } = deployment.loaded;
  const { limits, publicUrl, push } = config;

  const security = () => {
    const jwt = access.auth?.jwt;
    return access.auth && { issuer: jwt?.issuer, scopes: advertisedScopes(jwt) };
  };
  const revocation = new Revocation({ access, tasks, logger, security, watch: deployment.watch });
  const { authenticate } = revocation;
  const serving = (protocol: string, isLocal: boolean): ServeOptions => ({
    ...settings.get(protocol),
    tasks,
    registry,
    limits,
    logger,
    push,
    searchModel: parts.searchModel,
    directory: source.directory,
    backends: catalog.view(protocol, isLocal),
    authenticate: isLocal ? undefined : authenticate,
    security: isLocal ? () => undefined : security,
  });
  const { cluster } = parts;
  const mounts: Mounts = new Mounts(registry, (protocol) => ({
    ...serving(protocol, false),
    authenticate: (request) => vouchedCaller(request) ?? authenticate(request),
    nodes: cluster.nodesFor({
      protocol,
      limits,
      handle: async (request) => (await mounts.load(protocol)).handle(request),
    }),
  }));
  const streams = new Set<StreamService>();
  const sockets = new Sockets(parts.socketPaths, deployment.loaded, logger, (...given) =>
    gateway.serveStream(...given),
  );

  let stopWatching: (() => void) | undefined;
  const startService = async (protocol: string) => {
    if (registry.state(protocol) === "off") return [];
    const isNamed = settings.has(protocol);
    if (!isNamed && !(await hasPending(tasks, protocol))) return [];
    const addresses = await mounts.startOne(
      protocol,
      (host) => deployment.checkHost(host, ["serve", protocol]),
      isNamed,
    );
    return addresses.map((address) => ({ protocol, address }));
  };

  const { router, rests, redactor } = parts;
  const probes = new Probes({ fleet, router, rests, registry, redactor, logger });

  const adapters = withAuto(mounts, { registry, limits, authenticate });
  const service = withResourceMetadata(
    withOperations(adapters, {
      access,
      authenticate,
      telemetry,
      routeMetrics: () => parts.rests.metrics(fleet.all()),
      tasks,
      limits,
      registry,
      notifier: parts.notifier,
      callLog: parts.records.callLog,
      isRecording: () => deployment.loaded.config.audit.enabled,
      budgets: parts.records.budgets,
      usualBudget: () => deployment.loaded.config.limits.perCaller?.budget,
      logger,
      keys: parts.keys,
      referable: () => ({
        backends: new Map(fleet.all().map(({ backend }) => [backend.name, backend])),
        routes: parts.router.rules(),
        auth: access.auth,
      }),
      console: options.console,
      backends: catalog.view("console"),
      fleet,
      status: () => gateway.status(),
      configStatus: () => gateway.configStatus(),
      probe: (options) => gateway.probe(options),
    }),
    access,
  );
  const pages = new Pages(deployment);
  const handler = createHandlerWithOrigins(
    cluster.watch(pages.watch(service)),
    { basePath, publicUrl, logger },
    pages.originsAt,
  );
  const replies = new Replies();
  const isAuthenticatedOutside = options.authenticate !== undefined;
  let isClosed = false;
  const gateway: Gateway = {
    ...replies.watch(handler),
    registry,
    router: parts.router,
    middleware: parts.middleware,
    tasks,
    limits,
    isDurable: parts.isDurable,
    operatorToken: access.operatorToken,
    hasAdminKey: () =>
      access.keyHolders().some((id) => access.rightsOf({ id })?.some(({ admin }) => admin)),
    backends: (protocol) => catalog.view(protocol, true),
    status: () =>
      fleet.all().map((served) => statusOf(served, { fleet, router, rests, telemetry, probes })),
    probe: (options) => probes.run(options),
    configStatus: () => deployment.status,
    rejectConfig: (problem) => deployment.reject(problem),

    configFiles() {
      const { envFile } = deployment.loaded.config;
      if (typeof options.config !== "string") return [];
      return [resolve(options.config), ...(envFile ? [resolve(source.directory, envFile)] : [])];
    },

    async reload(given) {
      if (isClosed) throw new ProtoError("shutdown", "The gateway is closed.");
      try {
        const config = given ?? options.config ?? {};
        const changes = await deployment.reload(
          () => loadConfig(config, registry),
          (message) => withoutSecrets(message, config, gateway.configFiles()),
        );
        telemetry.reloaded("ok");
        return changes;
      } catch (error) {
        telemetry.reloaded("error");
        throw error;
      }
    },

    async startListeners(own) {
      if (own) parts.notifier.listensOn(own);
      const paths = await sockets.listen();
      const others = await Promise.all(registry.list().map(({ name }) => startService(name)));
      stopWatching ??= watchPending(tasks, registry, mounts);
      return [...paths, ...others.flat()];
    },

    async serveStream(protocol, duplex, name, { toolSearch } = {}) {
      if (registry.state(protocol) === "off") {
        throw mistake(
          source,
          ["adapters", protocol],
          "the adapter is switched off; expected true, to serve it",
        );
      }
      const serve = registry.state(protocol) && (await registry.get(protocol)).serve;
      if (!serve?.stream)
        throw new ProtoError("invalid_config", `${protocol} is not served over stdio.`);
      const stream = serve.stream(duplex, { ...serving(protocol, true), name, toolSearch });
      streams.add(stream);
      void stream.done.then(() => streams.delete(stream));
      return stream;
    },

    async drain(signal) {
      const over = new AbortController();
      const timer = setTimeout(() => over.abort(), Math.min(config.tasks.gracePeriod, maxTimerMs));
      const release = onAbort(signal, () => over.abort());
      parts.approvals.drain();
      await Promise.all([tasks, calls, cluster].map((part) => part.drain(over.signal)));
      await replies.sent(over.signal);
      clearTimeout(timer);
      release();
    },

    async check(only) {
      const chosen = fleet.all().filter(({ backend }) => backend.name === (only ?? backend.name));
      await Promise.all(chosen.map((served) => warnOfUnusedPatterns(served, logger)));
      const checks = chosen.map(async ({ backend, health }) => {
        const fault = await health.checkSetup();
        return fault ? [{ backend: backend.name, message: fault.message }] : [];
      });
      return (await Promise.all(checks)).flat();
    },

    async login(name, options) {
      const { caller } = options;
      // A login under a misspelt caller would leave the real one with the backend's own.
      const callers = ["anonymous", ...access.keyHolders()];
      const isOutsider =
        isAuthenticatedOutside || (access.auth?.jwt && caller?.startsWith(subjectPrefix));
      if (caller !== undefined && !isOutsider && !callers.includes(caller)) {
        const message = `There is no caller "${caller}". Expected one of: ${callers.join(", ")}.`;
        throw new ProtoError("not_found", message);
      }
      const connection = fleet.get(name)?.connected.connection;
      if (connection?.login) return connection.login(options);
      if (!fleet.get(name)) throw new ProtoError("not_found", `There is no backend "${name}".`);
      throw new ProtoError("unsupported", `"${name}" has no login.`);
    },

    address(override) {
      const address =
        override === undefined ? config.listen : addressSchema.safeParse(override).data;
      if (!address)
        throw new ProtoError(
          "invalid_config",
          `Expected HOST:PORT, such as 127.0.0.1:7700, not "${override}".`,
        );
      deployment.checkHost(address.host, ["listen"]);
      return { ...address, publicUrl };
    },

    async close() {
      isClosed = true;
      stopWatching?.();
      probes.close();
      revocation.close();
      await deployment.settled();
      await sockets.stopListening();
      // Tasks go first, so that a caller who is still connected is told how each of them ended.
      await parts.close();
      await Promise.all([mounts, ...streams].map((service) => service.close()));
      sockets.disconnect();
      await cluster.close();
      await Promise.all([replies.sent(AbortSignal.timeout(finalRepliesMs)), fleet.close()]);
      await Promise.all([parts.closeStore(), parts.tracing.close()]);
    },
  };
  return gateway;
}
