// npm runs this when it installs the project from a git URL, the one case in which the bundle has
// to be built on the user's machine. Its fetcher marks that case with this variable.
const fromGit = process.env._PACOTE_NO_PREPARE_;
const insideOwnInstall = process.env.npm_config_user_agent?.startsWith("pnpm");

if (fromGit && !insideOwnInstall) {
  process.argv.push("build");
  await import("./bootstrap.mjs");
}
