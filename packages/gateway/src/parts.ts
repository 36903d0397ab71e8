import {
  asAgent,
  type Caller,
  MiddlewareChain,
  type Model,
  Redactor,
  Router,
  silentLogger,
} from "@proto/core";
import type { StoredTask } from "@proto/tasks";
import { Access } from "./access/access.js";
import { checkKeyNames } from "./access/key-names.js";
import { storedKeyForm } from "./access/key-text.js";
import { PrivateFiles } from "./access/private-files.js";
import { recordOf } from "./access/refusal.js";
import { StoredKeys } from "./access/stored-keys.js";
import { Approvals, heldProtocol } from "./approvals/approvals.js";
import { Standings } from "./approvals/standing.js";
import { Fleet } from "./backends/fleet.js";
import { budgetOf } from "./budgets/choose.js";
import { Calls } from "./calls.js";
import { Catalog } from "./catalog.js";
import { operatorId } from "./config/auth.js";
import { loadConfig } from "./config/load.js";
import { Deployment } from "./deployment.js";
import { Extensions } from "./extensions.js";
import { CallerLimits } from "./limits/caller-limits.js";
import { Quotas } from "./limits/quotas.js";
import { Cluster } from "./nodes/cluster.js";
import { Notifier } from "./notify/notifier.js";
import { RecordedEngine } from "./records/engine.js";
import { type CallRecords, createCallRecords } from "./records/records.js";
import { routeForAgents } from "./routed/for-agents.js";
import { Homes } from "./routed/homes.js";
import { Rests } from "./routed/rests.js";
import { Passes, payerOf } from "./spend/passes.js";
import { openStore } from "./store.js";
import { Telemetry } from "./telemetry/telemetry.js";
import { openTracing } from "./telemetry/tracing.js";
import type { GatewayOptions } from "./types.js";

/** Everything that is there before any server: the backends, who may use them, and their tasks. */
export async function createParts(options: GatewayOptions<string, string>) {
  const { registry } = options;
  const loaded = await loadConfig(options.config ?? {}, registry);
  const redactor = new Redactor([], [storedKeyForm]);
  const logger = options.logger ? redactor.logger(options.logger) : silentLogger;
  const tracing = await openTracing(loaded.config.tracing);
  const callerBudget = (caller: Caller) =>
    budgetOf(caller, access, deployment.loaded.config.limits.perCaller?.budget);
  const hasBudget = (caller: Caller) => callerBudget(payerOf(caller)) !== undefined;
  const records: CallRecords = createCallRecords({
    log: () => store.calls,
    settings: () => deployment.loaded.config.audit,
    nameOnRecord: (name, protocol) => catalog.nameOnRecord(name, protocol),
    budgetOf: callerBudget,
    onNearlySpent: (news) => notifier.budget(news),
    onLoss: (count) => telemetry.lostRecords(count),
    redactor,
    logger,
  });
  const telemetry = new Telemetry(tracing.tracer, logger, records);
  const router = new Router();
  const middleware = new MiddlewareChain(options.middleware);
  const calls = new Calls();
  const quotas = new Quotas();
  const privateFiles = new PrivateFiles();
  const keys: StoredKeys = new StoredKeys(logger, () => deployment.announce());
  const passes = new Passes({
    holderOf: (keyDigest) => access.holderOf(keyDigest),
    hasBudget,
    logger,
  });
  const access: Access = new Access({
    passes,
    authenticate: options.authenticate,
    keys,
    onRefusal: (refusal) => telemetry.refusedCall(recordOf(refusal)),
    aliasesOf: (agents) => catalog.aliasesOf(agents),
    isServed: (name) => catalog.isServed(name),
  });
  const approvals: Approvals = new Approvals(() => ({
    tasks,
    fleet,
    standings,
    telemetry,
    recorder: records.recorder,
    logger,
  }));
  const cluster = new Cluster({
    logger,
    mustVouchFor: ({ id }) => id === operatorId || options.authenticate !== undefined,
  });
  const isDurable = loaded.config.store !== "memory" && !options.inMemory;
  const searchModel = (): Model | undefined => {
    const { model } = deployment.loaded.config.toolSearch;
    const served = model === undefined ? undefined : fleet.get(model);
    const backend = served && access.forAgents(served.backend);
    return backend?.kind === "model" ? backend.port : undefined;
  };
  const fleet: Fleet = new Fleet({
    ...options,
    searchModel,
    middleware,
    logger,
    telemetry,
    redactor,
    quotas,
    budgets: records.budgets,
    approvals,
    credentialOf: (caller) => access.credentialOf(caller),
    forAgents: access.forAgents,
    routeForAgents: (kind, name) =>
      routeForAgents(kind, name, (caller) => catalog.findForAgent(name, caller)),
    isPrivate: privateFiles.has,
    place: cluster.place,
    records: isDurable ? (namespace, caller) => tasks.records(namespace, caller) : undefined,
    envFor: passes.envFor,
  });
  const standings = new Standings({ access, keys, fleet, router });
  const deployment = new Deployment(loaded, {
    registry,
    router,
    fleet,
    access,
    keys,
    redactor,
    privateFiles,
    logger,
    extensions: new Extensions(registry, middleware),
    isAuthenticatedOutside: options.authenticate !== undefined,
  });
  const limitsOf = (caller: Caller) =>
    access.rightsOf(caller)?.findLast(({ limits }) => limits)?.limits ??
    (caller.id === operatorId ? undefined : deployment.loaded.config.limits.perCaller);
  const callerLimits = new CallerLimits({
    quotas,
    settingsOf: limitsOf,
    onRefusal({ backend, call, error }) {
      telemetry.refused("caller_limit");
      if (call) telemetry.refusedAt(backend, call, error);
    },
  });
  const rests = new Rests(logger, () => deployment.loaded);
  const homes: Homes = new Homes(() => ({ store, tasks }));
  const catalog = new Catalog({
    fleet,
    router,
    routing: { router, rests, homes, telemetry, hasBudget },
    access,
    watch: deployment.watch,
    callerLimits,
    telemetry,
    entrance: new MiddlewareChain([calls]),
  });

  const serving = await deployment.start();
  const { retention, gracePeriod: _grace, ...caps } = loaded.config.tasks;
  const store = await openStore(loaded, options.inMemory);
  // Before the engine, which takes over only the tasks whose callers have their rights.
  try {
    await keys.open(store, { poll: options.recover !== false });
    // A short-lived process goes on, as it may be the one that revokes the key of that name.
    if (options.recover !== false) checkKeyNames(loaded, keys);
  } catch (error) {
    keys.close();
    await Promise.all([store.close(), fleet.close(), tracing.close()]);
    throw error;
  }
  passes.share(store);
  const isToolset = ({ protocol = "", agent }: StoredTask) =>
    protocol === heldProtocol || catalog.find(protocol, agent, undefined)?.kind === "toolset";
  const tasks: RecordedEngine = new RecordedEngine({
    // Calls that are no tasks end later than the engine does, so `closeStore` closes it.
    store: {
      ...records.taskCalls.watching(store, isToolset, approvals.ended),
      close: async () => {},
    },
    budgets: records.budgets,
    telemetry,
    redactor,
    ...caps,
    logger,
    recover: options.recover,
    retentionMs: retention ?? Number.POSITIVE_INFINITY,
    questionTimeoutMs: loaded.config.questionTimeout,
    findAgent: (name, protocol = "", caller) => {
      if (protocol === heldProtocol) return approvals.agentOf(name);
      const backend = catalog.find(protocol, name, caller);
      if (backend?.kind === "toolset") return asAgent(backend);
      return backend?.kind === "agent" ? callerLimits.wrap(backend, caller) : backend;
    },
  });
  quotas.share(store, tasks.node, logger);
  cluster.share(store, { watch: deployment.watch, noteRights: access.noteRights });
  const notifier = new Notifier({
    deployment,
    store,
    redactor,
    logger,
    basePath: options.basePath,
    recover: options.recover,
    isToolset,
  });
  return {
    ...serving,
    deployment,
    logger,
    redactor,
    tracing,
    telemetry,
    router,
    middleware,
    calls,
    access,
    keys,
    fleet,
    catalog,
    searchModel,
    rests,
    store,
    isDurable,
    cluster,
    tasks,
    notifier,
    records,
    approvals,
    /** Ends the tasks, and the work that goes on in the background. */
    async close() {
      keys.close();
      quotas.close();
      await tasks.close();
    },
    /** Comes once the last call has ended. */
    async closeStore() {
      await Promise.all([records.close(), homes.close()]);
      await notifier.close();
      await store.close();
    },
  };
}
