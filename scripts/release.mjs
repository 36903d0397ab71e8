// `pnpm release`: builds, and has Changesets publish each version that the registry lacks.
import { execSync } from "node:child_process";
import { root } from "./pnpm.mjs";
import { refusalOf } from "./registry.mjs";
import { changesets, removeBuilds } from "./workspace.mjs";

function refuse(reason) {
  console.error(`Nothing was published. ${reason}`);
  process.exit(1);
}

const registry = execSync("pnpm config get @proto:registry", { cwd: root, encoding: "utf8" });
const refusal = refusalOf(registry.trim());
if (refusal) refuse(refusal);
if (changesets().length > 0) refuse('Run "pnpm changeset version" first, and commit the result.');

removeBuilds();
// Each package's `prepublishOnly` looks for this variable.
const env = { ...process.env, PROTO_RELEASING: "1" };
try {
  execSync("pnpm run build && pnpm run types && changeset publish", {
    cwd: root,
    env,
    stdio: "inherit",
  });
} catch ({ status }) {
  process.exit(status ?? 1);
}
