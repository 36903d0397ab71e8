import { ProtoError, taskStates } from "@proto/core";
import { Command, Option } from "commander";
import manifest from "../package.json" with { type: "json" };
import { adapters } from "./commands/adapters.js";
import { call } from "./commands/call.js";
import { check } from "./commands/check.js";
import { init } from "./commands/init.js";
import { inspect } from "./commands/inspect.js";
import * as keys from "./commands/keys.js";
import { login } from "./commands/login.js";
import * as records from "./commands/records.js";
import { serve } from "./commands/serve.js";
import { stdio } from "./commands/stdio.js";
import * as tasks from "./commands/tasks.js";
import { exit, fail, handleSignals } from "./lifetime.js";

const program = new Command("proto")
  .description("Any agent, tool or model, reachable from any protocol.")
  .version(manifest.version)
  .addHelpText("after", "\nExample:\n  proto init && proto check && proto serve")
  .addHelpText(
    "afterAll",
    "\nExit codes: 0 success, 1 failure, 2 a mistake in the command or config, 130 cancelled",
  )
  .showHelpAfterError("Run with --help for usage.")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2));

const command = (usage: string, description: string, example: string, parent = program) =>
  parent
    .command(usage)
    .description(description)
    .addHelpText("after", `\nExample:\n  proto ${example}`);

const configOption = ["-c, --config <file>", "the config (default: proto.yaml)"] as const;
const urlOption = [
  "--url <url>",
  "use the gateway running there; PROTO_API_KEY holds its key",
] as const;
const verboseOption = ["-v, --verbose", "log everything"] as const;
const repeatable = (flags: string, description: string) =>
  new Option(flags, `${description}; may be repeated`).argParser(
    (value, earlier: string[] = []) => [...earlier, value],
  );
const pluginOption = (description: string) => repeatable("--plugin <module>", description);
const logFormatOption = () =>
  new Option("--log-format <form>", "the form of the log (default: text at a terminal, else json)")
    .choices(["text", "json"])
    .env("PROTO_LOG_FORMAT");

command(
  "init [host-files...]",
  "write a config, and offer to import MCP hosts' servers: of these files, or of those it finds",
  "init ~/.cursor/mcp.json",
)
  .option(...configOption)
  .addOption(pluginOption("use this plugin, and name it in the config"))
  .option("-y, --yes", "import without asking")
  .option("--force", "replace the config, and its env file, if they exist")
  .option("--json", "print JSON")
  .action(init);

command(
  "check [config]",
  "validate a config, and probe each backend",
  "check proto.yaml --timeout 10s",
)
  .option(...configOption)
  .option("--timeout <time>", "how long the probes may take", "30s")
  .option("--no-probe", "only validate")
  .option("--json", "print JSON")
  .option(...verboseOption)
  .action(check);

command("serve [config]", "run the gateway", "serve proto.yaml --listen 127.0.0.1:0")
  .option(...configOption)
  .option("--listen <host:port>", "where to listen; port 0 picks a free one")
  .option(...verboseOption)
  .addOption(logFormatOption())
  .option("--json", "print the ready line, and log, as JSON")
  .action(serve);

command(
  "stdio <protocol> [name]",
  "serve the backends over stdio, as mcp or acp",
  "stdio acp coder",
)
  .option("--tool-search", "show the host only search_tools and call_tool, in place of all tools")
  .option(...configOption)
  .option(...urlOption)
  .option(...verboseOption)
  .addOption(logFormatOption())
  .option("--json", "log as JSON")
  .action(stdio);

command(
  "call <target> [message]",
  "talk to a configured name, or to a URL, whose protocol is worked out",
  'call coder "Fix the build"',
)
  .option(...configOption)
  .option(...urlOption)
  .addOption(pluginOption("ask this plugin about a URL, in place of the config's plugins"))
  .option("--json", "print each event as a line of JSON")
  .option(...verboseOption)
  .action(call);

const tasksGroup = command("tasks", "list, follow, answer and cancel tasks", "tasks list");
const tasksCommand = (usage: string, description: string, example: string) =>
  command(usage, description, `tasks ${example}`, tasksGroup)
    .option(...configOption)
    .option(...urlOption)
    .option("--json", "print JSON");

tasksCommand("list", "list tasks, the latest first", "list --state input-required")
  .option("--agent <name>", "only this agent's")
  .option("--caller <id>", "only this caller's")
  .addOption(new Option("--state <state>", "only those in this state").choices(taskStates))
  .option("--all", "with --state input-required, also those that wait for no person")
  .option("--since <when>", "only those updated since: a duration such as 7d, a date, or a time")
  .option("--until <when>", "only those last updated before then, or on that date")
  .option("--conversation <id>", "only this conversation's")
  .option("--limit <count>", "how many", "50")
  .action(tasks.list);
tasksCommand("show <task>", "print a task and its log so far", "show TASK").action(tasks.show);
tasksCommand("watch <task>", "follow a task to its end", "watch TASK").action(tasks.watch);
tasksCommand("answer <task> [text]", "answer a task's open question", "answer TASK allow")
  .option("--decline", "decline it, which refuses a permission")
  .option("--reason <text>", "say why, which a model that is refused a tool can read")
  .option("--question <id>", "only if this is still the open question")
  .action(tasks.answer);
tasksCommand("cancel <task>", "cancel a task", "cancel TASK").action(tasks.cancel);

const keysGroup = command("keys", "make, list, expire and revoke stored keys", "keys list");
const keysCommand = (usage: string, description: string, example: string) =>
  command(usage, description, `keys ${example}`, keysGroup)
    .option(...configOption)
    .option(...urlOption)
    .option("--json", "print JSON");

keysCommand(
  "create <name>",
  "make a key, and print it this once",
  "create ann --role dev --budget 50/month --expires 90d",
)
  .option("--role <name>", "give it the rights of this role under auth.roles")
  .addOption(
    repeatable("--allow <glob>", "allow only this BACKEND or TOOLSET/TOOL, besides its role's"),
  )
  .addOption(repeatable("--deny <glob>", "deny this BACKEND or TOOLSET/TOOL, whatever allows it"))
  .option("--budget <usd/period>", "dollars a day, week or month, such as 50/month")
  .option("--expires <when>", "a duration such as 90d, a date, or a time with its zone")
  .option("--rate <calls/time>", "how many calls may begin in a time, such as 600/m")
  .option("--concurrency <count>", "how many calls or tasks may be open at once")
  .addOption(repeatable("--approve <name>", "make it an operator of this backend"))
  .option("--admin", "make it an operator of everything, which may manage keys")
  .option("--metrics", "let it read /metrics")
  .action(keys.create);
keysCommand("list", "list the stored keys", "list").action(keys.list);
keysCommand("expire <name>", "set when a key expires", "expire ann 7d")
  .argument("[when]", "a duration, a date, a time with its zone, or never", "now")
  .action(keys.expire);
keysCommand("revoke <name>", "delete a key", "revoke ann").action(keys.revoke);

const reportCommand = (usage: string, description: string, example: string) =>
  command(usage, description, example)
    .option(...configOption)
    .option(...urlOption)
    .option("--json", "print JSON")
    .addOption(new Option("--csv", "print CSV").conflicts("json"))
    .option("--since <when>", "a duration such as 7d, a date, or a time, in UTC")
    .option("--caller <id>", "only this caller's");

reportCommand("calls", "list the recorded calls, the latest first", "calls --caller ann --since 7d")
  .option("--backend <name>", "only those of this backend")
  .option("--tool <name>", "only those of this tool")
  .addOption(
    new Option("--outcome <outcome>", "only those that ended so").choices([
      "ok",
      "error",
      "refused",
      "cancelled",
    ]),
  )
  .option("--limit <count>", "how many, or all", "50")
  .action(records.calls);

reportCommand(
  "usage",
  "add up calls, tokens and cost, over whole days",
  "usage --by backend --since 30d",
)
  .addOption(
    new Option("--by <what>", "a row for each")
      .choices(["caller", "backend", "day"])
      .default("caller"),
  )
  .action(records.usage);

command("login <name>", "log in to an MCP server that asks for OAuth", "login tracker")
  .option(...configOption)
  .option("--caller <id>", "for this caller alone (default: for all without their own)")
  .option("--json", "print the link, and the result, as lines of JSON")
  .action(login);

command(
  "inspect [file]",
  "detect and decode captured bytes; without a file, stdin",
  "inspect capture.bin",
)
  .option("--json", "print each message as a line of JSON")
  .option("--hex", "the bytes are written in hexadecimal")
  .option("--protocol <name>", "read them as this, without detecting")
  .action(inspect);

command("adapters", "list the adapters, with their state and capabilities", "adapters --json")
  .option(...configOption)
  .option("--json", "print JSON")
  .action(adapters);

handleSignals();
await program.parseAsync().then(
  () => exit(),
  (error) => fail(error, error instanceof ProtoError),
);
