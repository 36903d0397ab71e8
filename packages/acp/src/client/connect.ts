import {
  type Agent,
  type AgentEvent,
  type Connection,
  type ConnectOptions,
  type Context,
  type Message,
  Meter,
  ProtoError,
} from "@proto/core";
import { checkCommand, validate } from "@proto/wire";
import { type AcpConfig, configSchema } from "../config.js";
import { fromRpcError } from "../errors.js";
import { Conversations } from "./conversations/conversations.js";
import { Launcher } from "./launcher.js";
import { Methods, mayLogIn } from "./methods.js";
import { SessionOpener } from "./session/opener.js";

/** Presents an ACP agent as an `Agent`. It is started, or dialled, on first use and after it dies. */
export function connectAcp(config: AcpConfig, given: ConnectOptions = {}): Connection<Agent> {
  const settings = validate(configSchema, config, "ACP config", "invalid_config");
  const { command, description, login } = settings;
  const name = given.name ?? command?.[0] ?? "the ACP agent";
  const options = { ...given, name };
  const opener = new SessionOpener(settings, options);
  const launcher = new Launcher(settings, options);
  const conversations = new Conversations(launcher, opener);
  const methods = new Methods({ name, login, launcher, opener, conversations });
  const meter = new Meter();

  function failure(thrown: unknown, context: Context): ProtoError {
    const { signal } = context;
    const error = signal.aborted
      ? ProtoError.from(signal.reason, "cancelled")
      : fromRpcError(thrown);
    if (error.code !== "unauthenticated" || mayLogIn(context)) return error;
    // Without the agent's own error, which would send an editor to a login that it is not offered.
    const message = `"${name}" needs a login: by "proto login ${name}", its own command, or a key in "env". It said: ${error.message}`;
    return new ProtoError("unauthenticated", message, { cause: error });
  }

  async function* run(message: Message, context: Context): AsyncGenerator<AgentEvent> {
    try {
      context.signal.throwIfAborted();
      yield* conversations.run(message, context);
    } catch (thrown) {
      const error = failure(thrown, context);
      if (error.code !== "cancelled") throw error;
      yield { type: "end", outcome: "cancelled" };
    }
  }

  return {
    port: {
      describe: () => ({ name, description }),
      run: (message, context) => meter.stream(run(message, context)),
      native: (method, params, context) =>
        methods
          .call(method, params, context)
          .catch((error) => Promise.reject(failure(error, context))),
    },
    get state() {
      return launcher.pool.state;
    },
    stats: () => meter.stats(),
    async check() {
      if (command) await checkCommand({ ...settings, command }, options.directory);
    },
    login: (how) => methods.login(how).catch((error) => Promise.reject(fromRpcError(error))),
    async close() {
      await launcher.close();
      await opener.close();
    },
  };
}
